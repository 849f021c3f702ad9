"""Ask the graph about a run, and get DataFrames."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from pathlens.errors import InputError, NotFoundError
from pathlens.platform.runs.reader import Reader, folder_of
from pathlens.platform.store.atomic import write_text
from pathlens.values.node import Node
from pathlens.values.options import Arguments, take, takes
from pathlens.values.subgraph import Direction, Edge, Pruned, Ranking, WalkOptions
from pathlens.values.text import printable

if TYPE_CHECKING:
    import networkx
    import py2neo

    from pathlens.platform.runs.run import Run


@dataclass(frozen=True)
class Traversal:
    """``nodes`` come with the start first, then by falling share. ``pruned`` says what was left out."""

    nodes: pd.DataFrame
    edges: pd.DataFrame
    pruned: Pruned

    def to_networkx(self) -> "networkx.DiGraph":
        """As a directed graph, with each node's and edge's values."""
        import networkx

        graph = networkx.DiGraph()
        graph.add_nodes_from((row.pop("id"), row) for row in _plain(self.nodes))
        graph.add_edges_from((row.pop("source"), row.pop("target"), row) for row in _plain(self.edges))
        return graph

    def to_graphml(self, path: str | PathLike[str]) -> None:
        """Write it as GraphML, for Cytoscape."""
        import networkx

        plain = Traversal(self.nodes.astype(object).map(_printable), self.edges.map(_printable), self.pruned)
        write_text(Path(path), "\n".join(networkx.generate_graphml(plain.to_networkx())) + "\n")

    def to_py2neo(self) -> "py2neo.Subgraph":
        """As py2neo's nodes and relationships. It needs the extra `py2neo`."""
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


def _printable(cell: Any) -> Any:
    return printable(cell) if isinstance(cell, str) else list(map(_printable, cell)) if isinstance(cell, list) else cell


def _plain(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows without gaps or lists, which graph formats cannot hold."""
    rows = [
        {key: ";".join(map(str, value)) if isinstance(value, list) else value for key, value in row.items()}
        for row in table.to_dict("records")
    ]
    return [{key: value for key, value in row.items() if pd.notna(value)} for row in rows]


def top(
    run: "str | Run",
    *,
    layer: int | None = None,
    first: int = 20,
    offset: int = 0,
    class_name: str | None = None,
    by: Ranking = "importance",
) -> pd.DataFrame:
    """List the leading nodes of each layer, those that the evidence supports first.

    Parameters
    ----------
    run
        The run, or its name.
    layer
        One layer, in place of each. Layer 0 holds the molecules.
    first
        The number of nodes in each layer.
    offset
        Nodes to skip in each layer.
    class_name
        One class, in place of all together.
    by
        The order.

    Returns
    -------
    A row per node, with its values.

    Examples
    --------
    >>> "ESR1" in set(pathlens.top("demo", layer=0, first=100, by="z")["name"])
    True
    """
    reader = Reader()
    return _frame(reader.top(reader.run(run), layer=layer, first=first, offset=offset, class_name=class_name, by=by))


def groups(
    run: "str | Run", *, class_name: str | None = None, first: int = 20, offset: int = 0, unsupported: bool = False
) -> pd.DataFrame:
    """List the findings: the few pathways that account for what differs, each with those that add nothing to it.

    A pathway is supported if it stands out from the other measured molecules, also without its strongest member, and
    from what shuffled outcomes give.

    Parameters
    ----------
    run
        The run, or its name.
    class_name
        One class, in place of each in turn. Two classes share their findings, with opposite effects.
    first
        The number of findings for each class.
    offset
        Findings to skip.
    unsupported
        Go on, past the findings, with the next best leaders. They have a `rank` but no `group`.

    Returns
    -------
    A row per pathway, with its `group`, `change`, `q` and `carriers`. Each group's leader comes first, and alone has
    a `rank`.

    Examples
    --------
    >>> pathlens.groups("demo", class_name="Basal", first=1).loc[0, ["name", "change"]].tolist()
    ['Estrogen-dependent gene expression', 'down in Basal']
    """
    reader = Reader()
    listed = reader.groups(reader.run(run), first, offset, class_name, unsupported=unsupported)
    return _frame([node for group in listed for node in group], () if listed else ("group", "rank", "carriers"))


@dataclass(frozen=True)
class _Walk(WalkOptions, Arguments):
    run: "str | Run"
    node: str

    def toward(self, direction: Direction) -> Traversal:
        options, reader = take(WalkOptions, self.given), Reader()
        walked = reader.traverse(reader.run(self.run), self.node, direction, options)
        edges = pd.DataFrame([vars(edge) for edge in walked.edges], columns=list(Edge.__annotations__))
        return Traversal(_frame(walked.nodes), edges, walked.pruned)


@dataclass(frozen=True)
class _WalkEitherWay(_Walk):
    _: KW_ONLY
    direction: Direction = "complete"


@takes(_Walk)
def downstream(walk: _Walk) -> Traversal:
    """Follow a node's share up through the pathways that it feeds.

    Each unit passes its share on in proportion to the attribution that flows along its edges.

    Parameters
    ----------
    run
        The run, or its name.
    node
        A symbol, accession, row label, pathway id or pathway name, in any case.

    Returns
    -------
    The `nodes` with the share that each receives, the `edges` between them, and what was `pruned`.

    Examples
    --------
    >>> pathlens.downstream("demo", "ESR1").nodes.query("layer == 1")["name"].iloc[0]
    'Estrogen-dependent gene expression'
    """
    return walk.toward("downstream")


@takes(_Walk)
def upstream(walk: _Walk) -> Traversal:
    """Follow a node's share back to the pathways and molecules that feed it.

    Parameters
    ----------
    run
        The run, or its name.
    node
        A pathway's id or name, in any case; or a gene, with ``via="interactions"``.

    Returns
    -------
    The `nodes` with the share that each gives, the `edges` between them, and what was `pruned`.

    Examples
    --------
    >>> "ESR1" in set(pathlens.upstream("demo", "ESR-mediated signaling", min_share=0).nodes["name"])
    True
    """
    return walk.toward("upstream")


@takes(_WalkEitherWay)
def subgraph(walk: _WalkEitherWay) -> Traversal:
    """Gather all that lies upstream and downstream of a node: the complete subgraph of Hartman et al. (2023).

    Parameters
    ----------
    run
        The run, or its name.
    node
        A symbol, accession, row label, pathway id or pathway name, in any case.
    direction
        One side, in place of both.

    Returns
    -------
    The `nodes` with their shares, the `edges` between them, and what was `pruned`.

    Examples
    --------
    >>> {"ESR1", "Signal Transduction"} <= set(pathlens.subgraph("demo", "R-HSA-8939211", min_share=0).nodes["name"])
    True
    """
    return walk.toward(walk.direction)


def pathway_graph(
    run: "str | Run", pathway: str, *, class_name: str | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give a pathway that a PathGNN scored as a network of genes.

    Parameters
    ----------
    run
        A PathGNN run, or its name.
    pathway
        The pathway's id or name.
    class_name
        One class, in place of all together.

    Returns
    -------
    The measured genes, by their importance within the pathway, and the edges between them.

    Examples
    --------
    >>> genes, edges = pathlens.pathway_graph("survival", "Plasma lipoprotein remodeling")
    >>> list(genes.columns), list(edges.columns)
    (['id', 'name', 'importance', 'effect'], ['source', 'target', 'directed'])
    """
    from pathlens.models.pathgnn.assembly import gene_edges

    info = (reader := Reader()).run(run)
    unit, folder, index = reader.resolve(info, pathway), folder_of(info), info.class_index(class_name)
    network, topology, importances = folder.network, folder.topology, folder.importances
    if topology is None or topology.unit_graphs[unit] < 0:
        raise NotFoundError(f"{network.names[unit]!r} is not a pathway that a PathGNN scored in run {info.name!r}.")
    graph, entering, ids = topology.unit_graphs[unit], network.targets == unit, pd.Series(network.ids)
    entering &= network.sources < len(network.inputs)
    members, signed = network.sources[entering], info.signed_index(index)
    flow = importances.flow.mean(0) if index is None else importances.flow[index]
    genes = {
        "id": ids[members].to_numpy(),
        "name": [network.names[member] for member in members],
        "importance": flow[entering] * (topology.unit_graphs == graph).sum(),
        "effect": None if signed is None else [folder.details["class_effect"][member][signed] for member in members],
    }
    edges = gene_edges(topology, graph)[["source", "target", "directed"]]
    named = edges.assign(source=edges["source"].map(ids), target=edges["target"].map(ids))
    return pd.DataFrame(genes).sort_values("importance", ascending=False, ignore_index=True), named.reset_index(
        drop=True
    )


_ALWAYS = ("id", "name", "layer", "importance", "spread", "adjusted", "direction", "contrast", "gain", "z", "q")


def _frame(nodes: Iterable[Node], also: tuple[str, ...] = ()) -> pd.DataFrame:
    """Without the columns that belong to another kind of model or question."""
    rows = [vars(node) for node in nodes]
    filled = [
        name for name in Node.__annotations__ if name in (*_ALWAYS, *also) or any(row[name] is not None for row in rows)
    ]
    whole = {name: "Int64" for name in filled if Node.__annotations__[name] == int | None}
    return pd.DataFrame(rows, columns=filled).astype(whole)
