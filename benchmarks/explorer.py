"""Each view of the explorer: the requests that a real browser makes for it, beside their Cypher."""

import shutil
from functools import partial
from itertools import count
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

import pathlens
from benchmarks.interfaces import floor_of, serving, warm
from benchmarks.timing import duration, over, seconds, timing


def views(run):
    """Of a BINN that has CD14 among its inputs."""
    states = {
        "findings": {},
        "ranking": {"view": "ranking"},
        "samples": {"view": "samples"},
        "validation": {"view": "validation"},
        "a molecule, CD14": {"node": "CD14"},
        "a pathway, Toll-like Receptor Cascades": {"node": "Toll-like Receptor Cascades"},
        "a root, Immune System": {"node": "Immune System"},
        "a sample": {"sample": pathlens.open_run(run).samples["sample"][0]},
    }
    with serving() as ask, sync_playwright() as playwright:
        page, sent, visits = (
            playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(),
            [],
            count(),
        )
        page.on("request", lambda request: request.method == "POST" and sent.append(request.post_data_json))

        def visit(state):
            sent.clear()
            page.evaluate("() => document.querySelector('main')?.replaceChildren()")
            page.goto(f"{ask.address}#{urlencode(state | {'run': run, 'visit': next(visits)})}")
            page.wait_for_function("() => document.querySelector('main:not([inert]) > div')")
            assert not page.locator("#message").count()

        for name, state in states.items():
            visit(state)
            requests = [(each["query"], each.get("variables")) for each in sent]
            took = warm(lambda requests=requests: [ask(*each) for each in requests])
            floor, drawn = sum(floor_of(ask, *each) for each in requests), seconds(partial(visit, state), 3)
            beside = f"{over('its floor', floor, took)}; drawn in {duration(drawn)}"
            timing(f"Explorer: {name}", request=took, beside=beside)
