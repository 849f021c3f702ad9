"""What a user waits for on a small cohort, through the command line, Python and GraphQL."""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import neo4j

import pathlens
from benchmarks.harness import cohort, command, duration, header, row, scratch_workspace, seconds
from pathlens.cypher.graph import Transaction, query_text
from pathlens.platform.knowledge import shipped_reactome

CLIENTS = 32
FIELDS = "{ nodes { id name share } edges { source target share } }"
WALKS = {
    f"{way} of {node}": f'{{ run(name: "aki") {{ {way}(of: "{node}") {FIELDS} }} }}'
    for way, node in (("downstream", "CD14"), ("upstream", "Immune System"))
}


def bare_cypher(workspace, query):
    """The time of the Cypher that a GraphQL query needs, through the driver alone."""
    asked, run = [], Transaction.run
    Transaction.run = lambda self, name, /, **parameters: (
        asked.append((query_text(name), parameters)) or run(self, name, **parameters)
    )
    pathlens.query(query)
    Transaction.run = run
    with neo4j.GraphDatabase.driver(workspace.graph.uri, auth=("neo4j", workspace.server.password)) as driver:
        return seconds(lambda: [driver.execute_query(*each, routing_="r") for each in asked], 50)


def over_http(workspace, folder):
    with subprocess.Popen(
        [sys.executable, "-u", "-m", "pathlens", "serve", "--port=0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            with httpx.Client(base_url=server.stdout.readline().split()[1], trust_env=False, timeout=60) as client:

                def ask(query):
                    return client.post("graphql", json={"query": query}).json()

                def warm(query):
                    seconds(lambda: ask(query), 150)
                    return seconds(lambda: ask(query), 50)

                alone = {name: warm(query) for name, query in WALKS.items()}
                archive = pathlens.export_run("aki", folder / "aki.zip")
                for number in range(19):
                    pathlens.import_run(archive, name=f"copy {number}")
                empty = warm("{ __typename }")
                header(
                    "GraphQL over HTTP",
                    "1 run stored",
                    "20 runs stored",
                    "Its bare Cypher",
                    "An empty request",
                    "Over their sum",
                )
                for name, query in WALKS.items():
                    ours, bare = warm(query), bare_cypher(workspace, query)
                    row(name, *map(duration, (alone[name], ours, bare, empty)), f"{ours / (bare + empty):.1f}x")
                with ThreadPoolExecutor(CLIENTS) as pool:
                    answers = list(pool.map(ask, list(WALKS.values()) * 5 * CLIENTS))
                errors = sum("errors" in each for each in answers)
                print(f"\n{CLIENTS} clients at once: {errors} errors in {len(answers)} answers")
        finally:
            server.terminate()


def main():
    matrix, sheet = cohort("aki")
    with scratch_workspace() as workspace, tempfile.TemporaryDirectory() as name:
        folder, quick = Path(name), ["--permutations=0", "--baselines=none", "--no-report"]
        header("Step", "Time")
        row("Start Neo4j, new store", duration(seconds(lambda: workspace.graph)))
        row("Load the shipped Reactome", duration(seconds(shipped_reactome)))
        cold = command(
            "train", matrix, sheet, "--target=group", "--name=cold", *quick, NUMBA_CACHE_DIR=str(folder / "cache")
        )[0]
        warm = command("train", matrix, sheet, "--target=group", "--name=cold", "--replace", *quick)[0]
        row("Compile the BINN kernels, once", duration(cold - warm))
        pathlens.delete_run("cold")

        start = seconds(lambda: subprocess.run([sys.executable, "-c", "pass"]), 9)
        ours = seconds(
            lambda: subprocess.run([sys.executable, "-m", "pathlens", "--help"], stdout=subprocess.DEVNULL), 9
        )
        row("`--help`, and a bare Python", f"{duration(ours)}, {duration(start)}: {ours / start:.0f}x")

        header("AKI, 554 by 197", "Command", "Its peak memory", "Python, warm")
        steps = {
            "masks": (["masks", matrix], lambda: pathlens.masks(matrix)),
            "train, with report": (
                ["train", matrix, sheet, "--target=group", "--name=aki"],
                lambda: pathlens.train(matrix, sheet, target="group", name="aki", replace=True),
            ),
            "report": (["report", "aki"], lambda: pathlens.report("aki")),
            "predict": (["predict", "aki", matrix], lambda: pathlens.predict("aki", matrix)),
            "top": (["top", "aki"], lambda: pathlens.top("aki")),
            "downstream": (["downstream", "aki", "CD14"], lambda: pathlens.downstream("aki", "CD14")),
            "query": (["query", WALKS["downstream of CD14"]], lambda: pathlens.query(WALKS["downstream of CD14"])),
        }
        for step, (arguments, call) in steps.items():
            took, peak = command(*arguments)
            row(step, duration(took), f"{peak:.2f} GB", duration(seconds(call, 1 if took > 4 else 9)))
        over_http(workspace, folder)


if __name__ == "__main__":
    main()
