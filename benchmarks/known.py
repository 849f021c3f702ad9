"""Cohorts whose answer is known, beside gseapy, decoupler and limma's camera. Name parts to run only those."""

import sys
import warnings

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

import pathlens
from benchmarks import limma
from benchmarks.harness import KNOWN, cohort, found_in, header, read, row, scratch_workspace, train
from pathlens.models.explanation.importance import members_of
from pathlens.platform.knowledge.masking import genes_of

LAST = 100
"""The rank of a pathway that comes later than this, or not at all."""


def rank_of(name, order):
    accepted = set(KNOWN["accepted"][name].split(";"))
    return next((place for place, id_ in enumerate(list(order)[:LAST], 1) if id_ in accepted), LAST)


def thinned(order, members, most=LAST):
    """Without each pathway that shares half of the smaller one's measured members with an earlier one."""
    kept = []
    for id_ in order:
        if all(2 * len(members[id_] & members[other]) < min(len(members[id_]), len(members[other])) for other in kept):
            kept.append(id_)
        if len(kept) == most:
            break
    return kept


def members_by_id(run):
    network, members = run.network, members_of(run.network)
    return {network.ids[unit]: {network.ids[at] for at in members[[unit]].indices} for unit in network.shown_pathways}


def peers(name, sets):
    """Each peer's order of the ``sets``, from limma's moderated t; and that t."""
    import decoupler
    import gseapy

    matrix, sheet = read(name)
    matrix = matrix[sheet["sample"]]
    job = {
        "values": matrix,
        "design": limma.design_matrix(
            sheet["label"] == KNOWN["case_label"][name], *([sheet["patient"]] if "patient" in sheet else [])
        ),
    }
    t = limma.fit([job])[0][0]["t"].set_axis(matrix.index).dropna()
    sets = {id_: sorted(genes & set(t.index)) for id_, genes in sets.items() if len(genes & set(t.index)) >= 5}
    net = pd.DataFrame(
        [(id_, gene, 1.0) for id_, genes in sets.items() for gene in genes], columns=["source", "target", "weight"]
    )
    camera = limma.fit([job | {"sets": {"id": net["source"], "row": t.index.get_indexer(net["target"]) + 1}}])[0][1]
    gsea = gseapy.prerank(t, sets, min_size=5, max_size=len(t) - 1, permutation_num=1000, threads=2, seed=0).res2d
    orders = {
        "GSEA": gsea["Term"][gsea["NES"].astype(float).abs().sort_values(ascending=False).index],
        "camera": camera.sort_values("PValue").iloc[:, 0],
        "ULM": decoupler.mt.ulm(t.to_frame().T, net, tmin=5)[0].iloc[0].abs().sort_values(ascending=False).index,
    }
    for share in (0.03, 0.01):
        count, sizes = max(5, round(share * len(t))), net.groupby("source").size()
        hits = [net["target"].isin(side.nlargest(count).index).groupby(net["source"]).sum() for side in (t, -t)]
        orders[f"ORA {share:.0%}"] = sizes.index[
            np.argsort(hypergeom.logsf(np.maximum(*hits) - 1, len(t), sizes, count), kind="stable")
        ]
    return orders, t


def into_accepted(run, name, gene):
    """The share of a gene that enters an accepted pathway, wherever on its route."""
    walk, accepted = pathlens.downstream(run, gene, min_share=0), set(KNOWN["accepted"][name].split(";"))
    free, entered = {gene: 1.0}, 0.0
    order = {id_: place for place, id_ in enumerate(run.network.ids)}
    for source, edges in sorted(walk.edges.groupby("source"), key=lambda item: order[item[0]]):
        for target, part in zip(
            edges["target"], free.get(source, 0) * edges["share"] / edges["share"].sum(), strict=True
        ):
            entered += part * (target in accepted)
            free[target] = free.get(target, 0) + part * (target not in accepted)
    return entered


def cohorts():
    titles = ["GSEA", "camera", "ULM", "ORA 3%", "ORA 1%"]
    header("Cohort", "pathlens", "Supported", "Findings", *titles, "Markers supported")
    ranks, facts, by_importance, by_t, shares = [], [], [], [], []
    for name, known in KNOWN.iterrows():
        options = {"target": "label", "positive": known["case_label"]}
        run, effect = train(*cohort(name), **options, baselines="none"), 1 if known["direction"] == "up" else -1
        members, sizes = members_by_id(run), genes_of(run.info.sources[0])
        leaders = pathlens.groups(run, first=LAST, unsupported=True).dropna(subset="rank")
        findings = leaders.dropna(subset="group") if "group" in leaders else leaders[:0]
        right = (findings["id"].isin(known["accepted"].split(";")) & (findings["effect"] == effect)).any()
        orders, t = peers(name, {id_: genes for id_, genes in members.items() if sizes[id_] <= 500})
        own = [rank_of(name, order) for order in (leaders["id"], *orders.values())]
        ranks.append(own + [rank_of(name, thinned(order, members)) for order in orders.values()])
        markers = run.biomarkers.set_index("id")
        genes = markers.index.intersection(known["expected_genes"].split(";"))
        supported = ((markers["q"][genes] < 0.05) & (markers["effect"][genes] == effect)).sum()
        row(name, own[0], "yes" if right else "no", len(findings), *own[1:], f"{supported} of {len(genes)}")

        degrees = pd.Series([gene for genes in members.values() for gene in genes]).value_counts()
        importance = markers["importance"][degrees.index]
        by_importance += importance.rank(ascending=False).reindex(genes).dropna().tolist()
        by_t += t.abs().reindex(degrees.index).rank(ascending=False).reindex(genes).dropna().tolist()
        inside = set().union(*(members.get(id_, ()) for id_ in known["expected"].split(";"))) & set(genes)
        shares += [into_accepted(run, name, gene) for gene in sorted(inside)]
        distinct = len(thinned(leaders["id"][:10], members)) + 10 - len(leaders[:10])
        facts.append((right, len(findings), distinct, importance.corr(degrees, "spearman")))
    means, (right, counts, distinct, bias) = np.exp(np.log(ranks).mean(0)), np.array(facts).T
    row(
        "**Geometric mean**",
        f"**{means[0]:.2f}**",
        f"{right.sum():.0f} of {len(right)}",
        f"median {np.median(counts):.0f}",
        *(f"{each:.1f}" for each in means[1:6]),
        "",
    )
    row("The same, each list thinned", "", "", "", *(f"{each:.1f}" for each in means[6:]), "")
    header("Measure", "Value")
    row("Fewest of a top ten that thinning leaves", f"{distinct.min():.0f}")
    row("Markers' median rank by importance; by moderated t", f"{np.median(by_importance):.0f}; {np.median(by_t):.0f}")
    row(
        "Spearman's r of importance with a molecule's number of pathways: mean; range",
        f"{bias.mean():.2f}; {bias.min():.2f} to {bias.max():.2f}",
    )
    row(f"Share of a marker that enters an accepted pathway, mean of {len(shares)}", f"{np.mean(shares):.2f}")


def shuffled_names():
    """The measurements are real, but no gene is who it is said to be."""
    header("Gene names shuffled", "Runs", "With a finding")
    hits = []
    for name in KNOWN.index:
        matrix, sheet = read(name)
        for seed in range(10):
            renamed = matrix.set_axis(np.random.default_rng(seed).permutation(matrix.index))
            hits.append(found_in(renamed, sheet, target="label", seed=seed)[1]["supported"].any())
    row("Each cohort, ten times", len(hits), f"{np.mean(hits):.1%}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    parts = {part.__name__: part for part in (cohorts, shuffled_names)}
    with scratch_workspace():
        for chosen in sys.argv[1:] or parts:
            parts[chosen]()
