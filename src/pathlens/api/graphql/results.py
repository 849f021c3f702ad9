"""What a run found, apart from its nodes. The values of `pathlens.values` and rows of its tables stand in for these."""

from typing import TYPE_CHECKING

import strawberry
from strawberry import field

from pathlens.api.graphql.nodes import Node, mirrored
from pathlens.values import finding

if TYPE_CHECKING:
    Finding = finding.Finding
else:
    Finding = mirrored(finding.Finding, related="The names of the supported pathways that add nothing to it.")


@strawberry.type(description="One metric of one model, on held-out samples.")
class Score:
    model: str = field(description="The pathway model or a control, such as binn or ridge.")
    metric: str = field(description="Such as roc_auc, or f1:LumA for one class.")
    value: float = field(description="Its value.")
    low: float = field(description="The lower end of its 95% interval, from resampling patients.")
    high: float = field(description="The upper end.")


@strawberry.type(description="The cross-validation, or the test cohort.")
class Evaluation:
    samples: int = field(description="The number of samples.")
    patients: int = field(description="The number of patients that they come from.")
    verdict: str = field(description="A sentence on whether the pathway model beat the best control.")
    scores: list[Score] = field(description="Of the pathway model and of each control.")
    confusion: list[list[int]] = field(description="Counts by true class, then predicted class.")
    prevalence: list[float] = field(description="Each class's share of the samples.")


@strawberry.type(description="The mask between two layers.")
class Layer:
    inputs: int = field(description="Units in the lower layer.")
    outputs: int = field(description="Units in the upper layer.")
    edges: int = field(description="Edges that leave the lower one.")


@strawberry.type(description="An edge of a mask. A copy carries its pathway's id.")
class MaskEdge:
    source: str = field(description="An input's label or a pathway's id.")
    target: str = field(description="A pathway's id.")
    flow: float = field(description="Mean absolute attribution that passes through it.")


@strawberry.type(description="A row of the matrix.")
class Feature:
    id: str = field(description="Its label as given.")
    name: str = field(description="Its gene symbols, if it was used.")
    molecules: str = field(description="What it matched, joined by semicolons.")
    status: str = field(description="'used', or why it was not.")


@strawberry.type(description="A finding in each sample: the weighted mean of its members' standardised levels.")
class Activity:
    id: str = field(description="The pathway's id.")
    name: str = field(description="Its name.")
    contrast: str = field(description="What it was found in.")
    samples: list[str] = field(description="The training samples, then those of a test cohort.")
    values: list[float] = field(description="One for each sample.")


@strawberry.type(description="A gene within one pathway.")
class Gene:
    id: str = field(description="Its input's label.")
    name: str = field(description="Its symbol.")
    importance: float = field(description="Its mean absolute attribution through this pathway.")
    effect: int | None = field(description="1 if its level is higher in the class, -1 if lower.")


@strawberry.type(description="An edge between two genes of a pathway.")
class GeneEdge:
    source: str = field(description="A gene's id.")
    target: str = field(description="A gene's id.")
    directed: bool = field(description="False for a binding.")


@strawberry.type(description="A pathway's measured genes and the edges between them, as a PathGNN scored them.")
class PathwayGraph:
    genes: list[Gene] = field(description="By falling importance.")
    edges: list[GeneEdge] = field(description="Parallel ones are merged.")


@strawberry.type(description="An interaction between two members of a pathway.")
class MemberEdge:
    source: str = field(description="A node's id.")
    target: str = field(description="A node's id.")
    directed: bool = field(description="False for a binding.")
    sign: int = field(description="1 for activation, -1 for inhibition, and else 0.")


@strawberry.type(description="A pathway's leading members, joined as in a loaded topology.")
class GeneNetwork:
    database: str = field(description="Of the source that has the topology.")
    genes: list[Node] = field(description="The strongest evidence first.")
    edges: list[MemberEdge] = field(description="Parallel ones are merged.")


@strawberry.type(description="One comparison that a run makes, with the words for its directions.")
class Contrast:
    class_name: str = field(name="class", description="What to pass as `class`.")
    name: str = field(description="Such as 'Basal vs the rest'.")
    up: str = field(description="Such as 'up in Basal'.")
    down: str = field(description="Such as 'down in Basal'.")
    findings: int | None = field(description="The number of its findings; null in a run of the older method.")


@strawberry.type(description="A Kaplan-Meier curve. Each value holds from its time to the next.")
class Curve:
    group: str = field(description="'high' for those above the median; else 'low'.")
    times: list[float] = field(description="In days.")
    survival: list[float] = field(description="The share without the event.")
    low: list[float] = field(description="The lower edge of the 95% band.")
    high: list[float] = field(description="The upper edge.")
    at_risk: list[int] = field(description="The patients still followed.")


@strawberry.type(description="Survival of the patients above a median, against the rest.")
class Halves:
    hazard_ratio: float = field(description="Of the high group against the low one.")
    low: float = field(description="The lower end of its 95% interval.")
    high: float = field(description="The upper end.")
    p: float = field(description="Of the log-rank test. It ignores that a pathway was chosen from many: see q.")
    curves: list[Curve] = field(description="Of the two groups.")


@strawberry.type(
    description="A median split of a pathway's held-out activity; in a run of the older method, of its attributions."
)
class Survival(Halves):
    node: Node = field(description="The pathway.")


@strawberry.type(description="A node in two runs.")
class Pair:
    a: Node = field(description="In the first run.")
    b: Node = field(description="In the second.")


@strawberry.type(description="Two runs side by side.")
class Comparison:
    pairs: list[Pair] = field(description="A page of the nodes that both have, those that lead in both first.")
    only_a: int = field(description="The number of nodes that only the first has.")
    only_b: int = field(description="The number that only the second has.")
    rank_correlation: float | None = field(description="Spearman's, of the importances of all shared nodes.")
