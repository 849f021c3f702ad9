"""Print docs/api.md from the signatures and docstrings of the Python API."""

import inspect
import re

import pathlens

SECTIONS = {
    "Training": "train demo demo_cohort masks graphs",
    "Answers": "top groups downstream upstream subgraph pathway_graph ask predict panel compare query report figure",
    "Stored runs": "open_run runs use_run delete_run export_run import_run",
    "Knowledge": "load load_manifest sources remove_source",
    "Types": "Run Prepared Traversal PathlensError",
}
OPENING = """# Python API

`import pathlens`. Tables may be paths, DataFrames or AnnData. An option is the command's, with `_` for `-`. The
examples run in a workspace that holds the run `demo` and the run `survival` of the [PathGNN tutorial](pathgnn.md).
`python scripts/api_page.py > docs/api.md` makes this page from the docstrings.
"""


def documented():
    """Each public function, type and member by its name."""
    for name in " ".join(SECTIONS.values()).split():
        yield name, (value := getattr(pathlens, name))
        members = vars(value).items() if inspect.isclass(value) and name != "Prepared" else ()
        yield from (
            (f"{name}.{member}", each)
            for member, each in members
            if not member.startswith("_") and isinstance(each, property | type(documented)) and each.__doc__
        )


def parts_of(value):
    """A docstring's summary, and its sections by their titles."""
    summary, *rest = re.split(r"\n(\w+)\n-{3,}\n", inspect.getdoc(value).replace("``", "`"))
    return summary.strip(), dict(zip(rest[::2], map(str.strip, rest[1::2]), strict=True))


def entry(name, value, shared):
    summary, sections = parts_of(value)
    parameters = inspect.signature(value).parameters if inspect.isfunction(value) else {}
    leading = [each.name for each in parameters.values() if each.kind != each.KEYWORD_ONLY and each.name != "self"]
    more = ["..."] * any(each.kind == each.KEYWORD_ONLY for each in parameters.values())
    call = f"({', '.join(leading + more)})" if inspect.isfunction(value) else ""
    lines = [f"### `{name}{call}`", "", summary, ""]
    rows, elsewhere = [], {}
    for each, text in re.findall(r"^(\w+)\n((?:    .*\n?)+)", sections.get("Parameters", ""), re.MULTILINE):
        default = parameters[each].default
        shown = "" if default is inspect.Parameter.empty else f"`{default!r}`"
        row = f"| `{each}` | {shown} | {' '.join(text.split())} |"
        if each not in leading and shared.setdefault(row, name) != name:
            elsewhere.setdefault(shared[row], []).append(f"`{each}`")
        else:
            rows.append(row)
    rows += [f"| {', '.join(names)} | | As in `{other}`. |" for other, names in elsewhere.items()]
    lines += ["| Parameter | Default | Meaning |", "| --- | --- | --- |", *rows, ""] if rows else []
    lines += [f"**Returns.** {sections['Returns']}", ""] if "Returns" in sections else []
    return lines + (["```pycon", sections["Examples"], "```", ""] if "Examples" in sections else [])


def page():
    titles, lines, shared = {names.split()[0]: title for title, names in SECTIONS.items()}, [OPENING], {}
    for name, value in documented():
        lines += [f"## {titles[name]}", ""] if name in titles else []
        lines += entry(name, value, shared)
    return "\n".join(lines)


if __name__ == "__main__":
    print(page(), end="")
