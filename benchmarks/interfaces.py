"""Time what can be done with a stored run, through the command line, Python and GraphQL over HTTP."""

import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

import httpx
import neo4j
import pandas as pd

import pathlens
from benchmarks.timing import command, over, seconds, timing
from pathlens.cypher.graph import Transaction, query_text
from pathlens.platform.store.workspace import current

WALK = "{ nodes { id name share } edges { source target share } }"


@contextmanager
def serving():
    """A function that asks a running `pathlens serve`."""
    line = [sys.executable, "-u", "-m", "pathlens", "serve", "--port=0"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as server:
        try:
            with httpx.Client(base_url=server.stdout.readline().split()[1], trust_env=False, timeout=60) as client:

                def ask(query, variables=None):
                    response = client.post("graphql", json={"query": query, "variables": variables}).json()
                    assert "errors" not in response, response["errors"]

                ask.address = client.base_url
                yield ask
        finally:
            server.terminate()


def warm(work):
    """Neo4j compiles a query's code only after many calls, so the work first runs for three seconds."""
    work()
    repeats = max(1, round(1 / seconds(work, 3)))
    seconds(work, 3 * repeats)
    return seconds(work, repeats)


def floor_of(ask, query, variables=None):
    """The time of an empty request, and of the Cypher that a query needs, through the driver alone."""
    with patch.object(Transaction, "run", autospec=True, side_effect=Transaction.run) as run:
        pathlens.query(query, variables)
    asked, workspace = [(query_text(call.args[1]), call.kwargs) for call in run.call_args_list], current()
    with neo4j.GraphDatabase.driver(workspace.graph.uri, auth=("neo4j", workspace.server.password)) as driver:
        cypher = seconds(lambda: [driver.execute_query(*each, routing_="r") for each in asked], 21)
    return cypher + seconds(lambda: ask("{ __typename }"), 21)


def in_run(run, field):
    return f'{{ run(name: "{run}") {{ {field} }} }}'


def question(ask, work, query, arguments=None, call=None):
    """What has no verb of its own is asked with `query`."""
    request = warm(partial(ask, query))
    call = call or partial(pathlens.query, query)
    call()
    floor = floor_of(ask, query)
    timing(work, command(*arguments or ("query", query)), seconds(call, 9), request, over("its floor", floor, request))


def walk(ask, work, run, way, node, **options):
    graphql = "".join(
        f', {key}: "{value}"' if key != "via" else f", via: {value.upper()}" for key, value in options.items()
    )
    arguments = way, run, node, *(f"--{key}={value}" for key, value in options.items())
    call = partial(getattr(pathlens, way), run, node, **options)
    question(ask, work, in_run(run, f'{way}(of: "{node}"{graphql}) {WALK}'), arguments, call)


def questions(run):
    """Of a BINN that has CD14 among its inputs."""
    sample = pathlens.open_run(run).samples["sample"][0]
    with serving() as ask:
        question(ask, "`top`", in_run(run, "top { name importance q }"), ("top", run), partial(pathlens.top, run))
        walk(ask, "`downstream` of CD14", run, "downstream", "CD14")
        walk(ask, "The same for one sample, explained once", run, "downstream", "CD14", sample=sample)
        walk(ask, "`upstream` of Immune System", run, "upstream", "Immune System")
        question(ask, "`paths` between them", in_run(run, 'paths(source: "CD14", target: "Immune System") { share }'))
        question(ask, "`compare`", f'{{ compare(a: "{run}", b: "{run}") {{ rankCorrelation }} }}')


def both(work, arguments, call, floor=None):
    """A command, and the same call in a process that has made it before."""
    cost, repeats = command(*arguments), 1 if seconds(call) > 1 else 5
    took = seconds(call, repeats)
    timing(work, cost, took, beside=over(*floor, took) if floor else "")


def uses(run, matrix, folder):
    reading, archive = ("`pandas.read_csv`", seconds(lambda: pd.read_csv(matrix), 3)), folder / "run.zip"
    both("`masks`", ("masks", matrix), partial(pathlens.masks, matrix), reading)
    both("`predict`", ("predict", run, matrix), partial(pathlens.predict, run, matrix), reading)
    timing("`panel` of ten", command("panel", run), seconds(partial(pathlens.panel, run)))
    both("`report`", ("report", run), partial(pathlens.report, run))
    both("`runs export`", ("runs", "export", run, archive), partial(pathlens.export_run, run, archive))
    importing = partial(pathlens.import_run, archive, name="copy", replace=True)
    both("`runs import`", ("runs", "import", archive, "--name=copy"), importing)
