"""Do the tests agree with limma, stay quiet on nothing, and find what is planted? Name parts to run only those."""

import sys
from collections import defaultdict
from itertools import product

import numpy as np
import pandas as pd

import pathlens
from benchmarks import limma
from benchmarks.harness import DATA, KNOWN, found_in, header, read, row, scratch_workspace, train
from pathlens.loaders.tables.matrix import read_matrix
from pathlens.models.explanation.importance import members_of
from pathlens.models.training.preprocessing import fit_normalisation, plain_logs
from pathlens.values.settings import Settings

RUNS = 40
"""Of each kind."""
SCATTERED_RUNS = 24
"""Of each setting."""
PLANTED = 50


def as_counts(logs, random, depths):
    """Reads drawn from real levels, so that the variation between patients is real."""
    shares = 2**logs / (2**logs).sum()
    return pd.DataFrame(random.poisson(shares * 3e6 * depths), logs.index, logs.columns).astype(float)


def our_sizes(counts):
    return np.exp2(fit_normalisation(counts.to_numpy(), "auto", Settings())[1])


def median_ratios(counts):
    logs = np.log(counts[(counts > 0).all(axis=1)])
    return np.exp(logs.sub(logs.mean(axis=1), axis=0).median())


def agreement():
    header("Design", "Cohort", "Fold change: r", "slope", "Moderated t: r", "slope")
    cases = [
        ("Unpaired", "ccrcc_array", None, False),
        ("Unpaired", "p53_nci60", None, False),
        ("Paired", "flu_challenge", "patient", False),
        ("With a batch", "endometrium_ctnnb1_protein", "plex", False),
        ("voom", "mtb_monocytes", None, our_sizes),
        ("voom, paired", "macrophage_ifng", "patient", our_sizes),
        ("voom with DESeq's library sizes", "mtb_monocytes", None, median_ratios),
    ]
    for title, name, block, counted in cases:
        (matrix, sheet), random = read(name), np.random.default_rng(0)
        matrix, sheet = matrix.dropna()[sheet["sample"]], sheet[["sample", "label", *filter(None, [block])]]
        matrix = as_counts(matrix, random, 2 ** random.uniform(-1, 1, len(sheet))) if counted else matrix
        options = {"positive": KNOWN["case_label"][name], "normalisation": "auto" if counted else "none"}
        run = train(
            matrix,
            sheet,
            target="label",
            batch=block if block == "plex" else None,
            group="patient" if block == "patient" else "none",
            ensemble=1,
            baselines="none",
            **options,
        )
        ours = run.biomarkers.set_index("id").reindex(matrix.index)
        job = {
            "values": matrix,
            "design": limma.design_matrix(sheet["label"] == options["positive"], *([sheet[block]] if block else [])),
        }
        if counted:
            job["sizes"] = 3e6 * counted(matrix)
        ((theirs,),) = limma.fit([job])
        both = ours["t"].notna().to_numpy()
        pairs = [(theirs[a][both], ours[b][both]) for a, b in (("logFC", "fold_change"), ("t", "t"))]
        row(
            title,
            name,
            *(f"{value:.4f}" for pair in pairs for value in (np.corrcoef(*pair)[0, 1], np.polyfit(*pair, 1)[0])),
        )


def classes_of_real_cohorts():
    """Each class with 6 samples or more, as logarithms."""
    cohorts = [read(name) for name in [*KNOWN.index, "aki", "tcga_brca"]]
    nafld = read_matrix(DATA / "exports/maxquant/nafld_proteinGroups.txt.gz")
    about = pd.read_excel(DATA / "exports/maxquant/nafld_metadata.xlsx", engine="calamine")
    names = next(about[name] for name in about if about[name].isin(nafld.samples).any())
    logs = pd.DataFrame(plain_logs(nafld.values, "auto"), nafld.features, nafld.samples, float)
    cohorts.append((logs, pd.DataFrame({"sample": names, "label": about["disease"]})))
    return [matrix[rows["sample"]] for matrix, sheet in cohorts for _, rows in sheet.groupby("label") if len(rows) >= 6]


def null_studies():
    """(kind, matrix, sheet, options) of outcomes that owe nothing to the measurements."""
    classes, random = classes_of_real_cohorts(), np.random.default_rng(0)
    covid, visits = read("covid_charite")
    covid = pd.DataFrame(plain_logs(covid.to_numpy(), "auto"), covid.index, covid.columns, float)

    def split(pools, size):
        for turn in range(RUNS):
            enough = [each for each in pools if each.shape[1] >= 2 * size]
            matrix = enough[turn % len(enough)].sample(2 * size, axis=1, random_state=random)
            yield matrix[matrix.std(axis=1) > 0], pd.DataFrame({"sample": matrix.columns, "y": np.arange(2 * size) % 2})

    plain = {"target": "y"}
    for size in (3, 4, 5, 6, 10, 20):
        yield from ((f"{size} v {size}", *each, plain) for each in split(classes, size))
    gappy = [each for each in classes if each.isna().to_numpy().mean() > 0.1]
    yield from (("Proteomics with gaps, 5 v 5", *each, plain) for each in split(gappy, 5))
    for matrix, sheet in split([each for each in classes if len(each) > 13_000], 5):
        yield (
            "Counts, 5 v 5 at three times the depth",
            as_counts(matrix, random, 1 + 2 * sheet["y"].to_numpy()),
            sheet,
            plain,
        )
    twice = [rows for _, rows in visits.groupby(["patient", "label"]) if len(rows) > 1]
    for turn in range(RUNS):
        pairs = [
            twice[at].sample(2, random_state=random) for at in random.choice(len(twice), 3 + turn % 8, replace=False)
        ]
        sheet = pd.concat(pairs)[["sample"]].assign(y=[0, 1] * len(pairs), patient=np.arange(2 * len(pairs)) // 2)
        yield "Paired: two visits, 3 to 10 patients", covid[sheet["sample"]], sheet, plain
    for turn in range(RUNS):
        chosen = random.choice(visits["patient"].unique(), 8 + turn, replace=False)
        sheet = visits[visits["patient"].isin(chosen)][["sample", "patient"]]
        yield (
            "Repeated samples, 8 to 47 patients",
            covid[sheet["sample"]],
            sheet.assign(y=sheet["patient"].isin(chosen[::2]) * 1),
            plain,
        )
    for matrix, sheet in (read(name) for name in ("tcga_luad", "tcga_skcm")):
        for turn in range(RUNS // 2):
            some = sheet.sample(60 + 10 * turn, random_state=random)[["sample", "time_days", "event"]]
            yield (
                "Survival, 60 to 250 patients",
                matrix,
                some.assign(sample=random.permutation(some["sample"])),
                {"time": "time_days", "event": "event"},
            )


def with_planted(matrix, sheet, random, turn):
    """Some complete rows go up or down in one class: by turns 3 SD, a fold change of 3, and 5 SD."""
    complete = np.flatnonzero(matrix.notna().all(axis=1) & (matrix.std(axis=1) > 0))
    rows, values = (
        random.choice(complete, min(PLANTED, len(matrix) // 20, len(complete)), replace=False),
        matrix.to_numpy().copy(),
    )
    sizes = np.log2(3) if turn % 3 == 1 else (3 + turn % 3) * values[rows].std(1, ddof=1)
    values[np.ix_(rows, sheet["y"] == 1)] += (random.choice([-1, 1], len(rows)) * sizes)[:, None]
    return pd.DataFrame(values, matrix.index, matrix.columns), rows


def nulls():
    header(
        "Outcome at random", "Runs", "With a molecule", "limma", "With a finding", "Planted genes found, over limma's"
    )
    by_kind, random, totals = defaultdict(list), np.random.default_rng(1), []
    for kind, *study in null_studies():
        by_kind[kind].append(study)
    for kind, studies in by_kind.items():
        hits, jobs, planted_jobs, ours = [], [], [], []
        for turn, (matrix, sheet, options) in enumerate(studies):
            q, leaders = found_in(matrix, sheet, seed=turn, **options)
            hits.append(((q < 0.05).any(), leaders["supported"].any()))
            if "y" not in sheet or kind.startswith("Repeated"):
                continue
            design = limma.design_matrix(sheet["y"], *([sheet["patient"]] if "patient" in sheet else []))
            jobs.append(
                {"values": matrix, "design": design} | ({"sizes": matrix.sum()} if kind.startswith("Counts") else {})
            )
            if not kind.startswith("Counts"):
                planted, rows = with_planted(matrix, sheet, random, turn)
                planted_jobs.append({"values": planted, "design": design, "rows": rows})
                ours.append((found_in(planted, sheet, seed=turn, **options)[0].iloc[rows] < 0.05).sum())
        theirs = [(table["adj.P.Val"] < 0.05).any() for (table,) in limma.fit(jobs)]
        finds = [
            (table["adj.P.Val"][job["rows"]] < 0.05).sum()
            for job, (table,) in zip(planted_jobs, limma.fit(planted_jobs), strict=True)
        ]
        molecules, findings = np.sum(hits, axis=0)
        row(
            kind,
            len(hits),
            molecules,
            sum(theirs) if theirs else "",
            findings,
            f"{sum(ours) / sum(finds):.0%}" if finds else "",
        )
        totals += hits
    molecules, findings = np.mean(totals, axis=0)
    row("All", len(totals), f"{molecules:.1%}", "", f"{findings:.1%}", "")


def with_scattered_hits(matrix, sheet, share, sides, random, turn):
    """A ``share`` of all rows moves in one class: by turns 1 on the log scale, 2 SD, and 1 to 8 standard errors."""
    rows = random.choice(len(matrix), max(1, round(share * len(matrix))), replace=False)
    sd = matrix.iloc[rows].std(axis=1).to_numpy()
    sizes = [1.0, 2 * sd, random.uniform(1, 8, len(rows)) * sd * np.sqrt(4 / len(sheet))][turn % 3]
    shifts = np.zeros(len(matrix))
    shifts[rows] = sizes * random.choice(sides, len(rows))
    return matrix + np.outer(shifts, sheet["y"]), shifts != 0


def scattered():
    """Real changes that owe nothing to pathways, in random splits of real classes."""
    classes, random, runs = classes_of_real_cohorts(), np.random.default_rng(2), []
    settings = product((3, 5, 10, 45), (0.01, 0.05, 0.2), {"one-sided": [1], "two-sided": [-1, 1]}.items())
    for size, share, (way, sides) in settings:
        enough = [each for each in classes if each.shape[1] >= 2 * size]
        for turn in range(SCATTERED_RUNS):
            matrix = enough[random.integers(len(enough))].sample(2 * size, axis=1, random_state=random)
            sheet = pd.DataFrame({"sample": matrix.columns, "y": np.arange(2 * size) % 2})
            matrix, is_hit = with_scattered_hits(matrix[matrix.std(axis=1) > 0], sheet, share, sides, random, turn)
            q, leaders = found_in(matrix, sheet, target="y", seed=turn)
            called = (q < 0.05).to_numpy()
            false = (called & ~is_hit).sum() / max(called.sum(), 1)
            runs.append((f"{share:.0%}, {way}", f"{size} v {size}", leaders["supported"].any(), false))
    runs = pd.DataFrame(runs, columns=["hits", "size", "finding", "false"])
    header(
        "Genes shifted", *(f"{size}: of {SCATTERED_RUNS}" for size in runs["size"].unique()), "All", "False molecules"
    )
    for hits, some in [*runs.groupby("hits", sort=False), (f"All {len(runs)} runs", runs)]:
        by_size = some.groupby("size", sort=False)["finding"]
        cells = by_size.sum() if some is not runs else by_size.mean().map("{:.1%}".format)
        row(hits, *cells, f"{some['finding'].mean():.1%}", f"{some['false'].mean():.1%}")


def planted():
    """In noise, on the genes of a real array and the pathways of Reactome."""
    header("Planted in 8,480 genes, 20 v 20", "Trials", "Outcome")
    genes, random = read("lung_adeno_meso")[0].index, np.random.default_rng(0)
    network = pathlens.masks(pd.DataFrame({"value": 1.0}, genes)).network
    sheet = pd.DataFrame({"sample": [f"S{number}" for number in range(40)], "y": np.arange(40) % 2})

    def trial(shifted, size):
        matrix = pd.DataFrame(random.normal(8, 1, (len(genes), 40)), genes, sheet["sample"])
        matrix.loc[shifted, sheet["sample"][1::2]] += np.outer(np.broadcast_to(size, len(shifted)), np.ones(20))
        return found_in(matrix, sheet, target="y")[1].query("supported")

    members, labels = members_of(network), np.array(network.ids)
    sizes, depths = members.sum(1), np.where(network.layers > 0, network.depths, 0)
    cases = {
        "A pathway of 8 to 40 genes, 1.2 SD": ((sizes >= 8) & (sizes <= 40), lambda count: 1.2),
        "The same, half up and half down": ((sizes >= 8) & (sizes <= 40), lambda count: 1.2 * (-1) ** np.arange(count)),
        "A pathway of 40 to 150 genes, 0.3 SD": ((sizes >= 40) & (sizes <= 150), lambda count: 0.3),
    }
    for title, (eligible, size) in cases.items():
        led, levels = [], np.unique(depths[eligible])
        for turn in range(RUNS):
            unit = random.choice(np.flatnonzero(eligible & (depths == levels[turn % len(levels)])))
            own, first = (
                set(members[[unit]].indices),
                trial(labels[members[[unit]].indices], size(sizes[unit]))["id"][:1],
            )
            theirs = set(members[[network.ids.index(first.iloc[0])]].indices) if len(first) else set()
            led.append((own == theirs, 2 * len(own & theirs) >= len(own | theirs)))
        same, alike = np.sum(led, axis=0)
        row(
            f"{title}, at depths {levels[0]} to {levels[-1]}",
            RUNS,
            f"It leads in {same}; it or one that shares half their genes in {alike}",
        )
    hubs = labels[np.argsort(-np.bincount(network.sources)[: len(network.inputs)])[: 20 * RUNS : 20]]
    row("One gene, 5 SD", RUNS, f"A finding in {sum(len(trial([gene], 5.0)) > 0 for gene in hubs)}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (agreement, nulls, scattered, planted)}
    with scratch_workspace():
        for chosen in sys.argv[1:] or parts:
            parts[chosen]()
