"""Ask the graph about a run, and get DataFrames."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from pathlens.cypher import nodes
from pathlens.cypher.runs import find_run
from pathlens.cypher.traversal import Direction, Via, traverse
from pathlens.errors import InputError, NotFoundError
from pathlens.platform.atomic import write_text
from pathlens.platform.workspace import current
from pathlens.values.run import RunInfo
from pathlens.values.subgraph import DEFAULT_SHARE, Edge, Node, Pruned, SampleView

if TYPE_CHECKING:
    import networkx
    import py2neo

    from pathlens.platform.run import Run


@dataclass(frozen=True)
class Traversal:
    """``nodes`` come with the start first, then by falling share. ``pruned`` says what was left out."""

    nodes: pd.DataFrame
    edges: pd.DataFrame
    pruned: Pruned

    def to_networkx(self) -> "networkx.DiGraph":
        import networkx

        graph = networkx.DiGraph()
        graph.add_nodes_from((row.pop("id"), row) for row in _plain(self.nodes))
        graph.add_edges_from((row.pop("source"), row.pop("target"), row) for row in _plain(self.edges))
        return graph

    def to_graphml(self, path: str | PathLike[str]) -> None:
        """For Cytoscape."""
        import networkx

        write_text(Path(path), "\n".join(networkx.generate_graphml(self.to_networkx())) + "\n")

    def to_py2neo(self) -> "py2neo.Subgraph":
        try:
            import py2neo
        except ImportError:
            raise InputError("This needs py2neo: in the pathlens folder, run `pip install '.[py2neo]'`.") from None
        made = {row["id"]: py2neo.Node("Pathway" if row["layer"] else "Molecule", **row) for row in _plain(self.nodes)}
        edges = [
            py2neo.Relationship(made[row.pop("source")], "feeds", made[row.pop("target")], **row)
            for row in _plain(self.edges)
        ]
        return py2neo.Subgraph(made.values(), edges)


def _plain(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows without gaps or lists, which graph formats cannot hold."""
    rows = [
        {key: ";".join(value) if isinstance(value, list) else value for key, value in row.items()}
        for row in table.to_dict("records")
    ]
    return [{key: value for key, value in row.items() if pd.notna(value)} for row in rows]


def top(run: "str | Run", **options: Any) -> pd.DataFrame:
    """The leading nodes of each layer, those that the evidence supports first. Layer 0 holds the inputs.

    Options: ``layer``, ``first`` (20), ``offset``, ``class_name``, and ``by``: importance, adjusted, z or gain.
    """
    return _frame(nodes.top(current().graph, run_info(run), **options))


def groups(run: "str | Run", *, first: int = 20, offset: int = 0) -> pd.DataFrame:
    """The supported pathways, in groups that the same members carry. Each group's leader comes first."""
    return _frame([node for group in nodes.groups(current().graph, run_info(run), first, offset) for node in group])


def downstream(run: "str | Run", node: str, **options: Any) -> Traversal:
    """The pathways that a node feeds, with the share of it that each receives. Options: see `subgraph`."""
    return subgraph(run, node, direction="downstream", **options)


def upstream(run: "str | Run", node: str, **options: Any) -> Traversal:
    """The molecules and pathways that feed a node, with the share that each gives. Options: see `subgraph`."""
    return subgraph(run, node, direction="upstream", **options)


def subgraph(
    run: "str | Run",
    node: str,
    *,
    direction: Direction = "complete",
    min_share: float = DEFAULT_SHARE,
    first: int | None = None,
    class_name: str | None = None,
    sample: str | None = None,
    via: Via = "membership",
    steps: int = 2,
) -> Traversal:
    """All that lies upstream and downstream of a node, which a symbol, accession, pathway id or name gives.

    ``min_share`` and ``first`` prune the nodes. ``class_name`` and ``sample`` weigh by one class's or one sample's
    flows in place of the mean. ``via="interactions"`` follows a PathGNN's directed edges between genes for ``steps``.
    """
    info = run_info(run)
    view = None if sample is None else sample_view(info, sample, class_name)
    choices = {
        "min_share": min_share,
        "first": first,
        "class_name": class_name,
        "sample": view,
        "via": via,
        "steps": steps,
    }
    found = traverse(current().graph, info, node, direction, **choices)  # type: ignore[arg-type]
    edges = pd.DataFrame([vars(edge) for edge in found.edges], columns=list(Edge.__annotations__))
    return Traversal(_frame(found.nodes), edges, found.pruned)


def pathway_graph(
    run: "str | Run", pathway: str, *, class_name: str | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The genes of a pathway that a PathGNN scored, with their importances within it, and the edges between them."""
    from pathlens.models.pathgnn.assembly import gene_edges

    info = run_info(run)
    unit, folder, index = nodes.resolve(current().graph, info, pathway), folder_of(info), info.class_index(class_name)
    network, topology, found = folder.network, folder.topology, folder.importances
    if topology is None or topology.unit_graphs[unit] < 0:
        raise NotFoundError(f"{network.names[unit]!r} is not a pathway that a PathGNN scored in run {info.name!r}.")
    graph, entering, ids = topology.unit_graphs[unit], network.targets == unit, pd.Series(network.ids)
    entering &= network.sources < len(network.inputs)
    members, signed = network.sources[entering], info.signed_index(index)
    flow = found.flow.mean(0) if index is None else found.flow[index]
    genes = {
        "id": ids[members].to_numpy(),
        "name": [network.names[member] for member in members],
        "importance": flow[entering] * (topology.unit_graphs == graph).sum(),
        "effect": None if signed is None else found.effect[signed, members],
    }
    edges = gene_edges(topology, graph)[["source", "target", "directed"]]
    named = edges.assign(source=edges["source"].map(ids), target=edges["target"].map(ids))
    return pd.DataFrame(genes).sort_values("importance", ascending=False, ignore_index=True), named.reset_index(
        drop=True
    )


def run_info(run: "str | Run") -> RunInfo:
    return find_run(current().graph, run if isinstance(run, str) else run.name)


def folder_of(info: RunInfo) -> "Run":
    """The folder of a run in the graph, for what the graph does not hold."""
    return _opened(current().run_folder(info.name), info.uid)


@lru_cache(4)
def _opened(path: Path, uid: str) -> "Run":
    from pathlens.platform.run import Run

    if not path.is_dir() or Run(path).info.uid != uid:
        raise NotFoundError(
            f"The folder of run {path.name!r} is in another workspace. `pathlens runs import` brings it here."
        )
    return Run(path)


def sample_view(info: RunInfo, sample: str, class_name: str | None) -> SampleView:
    return _explained(current().run_folder(info.name), info.uid, sample.strip(), info.class_index(class_name))


@lru_cache(8)
def _explained(path: Path, uid: str, sample: str, index: int | None) -> SampleView:
    """The explorer asks for the same sample again at each click."""
    run = _opened(path, uid)
    x = run.inputs_of(sample).to_numpy(copy=True)
    (found,) = run.learner.explain(run.fitted.weights, x, run.fitted.inputs[run.fitted.background])
    flows = abs(found.flows[0]).mean(0) if index is None else abs(found.flows[0, index])
    edges = zip(run.network.sources.tolist(), run.network.targets.tolist(), strict=True)
    return SampleView(dict(zip(edges, flows.tolist(), strict=True)), found.attributions[0].tolist())


_ALWAYS = ("id", "name", "layer", "importance", "spread", "adjusted", "direction", "contrast", "gain", "z", "q")


def _frame(found: Iterable[Node]) -> pd.DataFrame:
    """Without the columns that belong to another kind of model or question."""
    rows = [vars(node) for node in found]
    filled = [name for name in Node.__annotations__ if name in _ALWAYS or any(row[name] is not None for row in rows)]
    whole = {name: "Int64" for name in filled if Node.__annotations__[name] == int | None}
    return pd.DataFrame(rows, columns=filled).astype(whole)
