"""Studies in which a wrong guess, or a true change, would put a false answer beside the true one."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies

import pathlens
from examples import QUICK, command, score
from pathlens.errors import InputError, NotFoundError
from pathlens.platform.pipeline.associate import associate
from pathlens.platform.pipeline.build import build
from pathlens.platform.pipeline.design import design
from pathlens.platform.pipeline.find import find
from pathlens.platform.pipeline.read import Training, read

STEROLS = "HMGCR HMGCS1 MVK PMVK MVD IDI1 FDPS FDFT1 SQLE LSS CYP51A1 MSMO1 NSDHL SC5D DHCR7".split()  # noqa: SIM905
INTERFERONS = [f"IFNA{number}" for number in (2, 4, 5, 6, 7, 8, 10, 14, 16, 17, 21)]
OTHERS = pd.read_csv(pathlens.demo_cohort()[0], sep="\t", usecols=["gene"])["gene"].tolist()[5::14]
GENES = list(dict.fromkeys(STEROLS + INTERFERONS + OTHERS))
IS_STEROL = np.isin(GENES, STEROLS)
CHOLESTEROL = "Cholesterol biosynthesis"


def noise(count, seed=0, names=None):
    """Logarithms with an SD of 0.5, and a sheet whose second half are the cases."""
    random = np.random.default_rng(seed)
    names = names or [f"S{number:03}" for number in random.permutation(count)]
    values = random.normal(random.uniform(16, 24, (len(GENES), 1)), 0.5, (len(GENES), count))
    sheet = pd.DataFrame({"sample": names, "state": np.where(np.arange(count) < count / 2, "control", "case")})
    return pd.DataFrame(values, GENES, names), sheet, random


def cases(sheet):
    return (sheet["state"] == "case").to_numpy()


def shared_by(groups, random, sd=0.5):
    """What the samples of each group have in common."""
    return random.normal(0, sd, (len(GENES), np.max(groups) + 1))[:, groups]


class Answer:
    """A study up to its findings, with no network trained."""

    def __init__(self, source, matrix, sheet, **options):
        request = Training(matrix, sheet)
        request.given.update({"target": "state", "source": source.id} | options)
        plan = design(read(request))
        associations = associate(plan)
        found = find(plan, build(plan, associations), associations)
        features, names = plan.study.cohort.matrices[0].features, found.membership.network.names
        self.molecules = pd.DataFrame({"z": associations.tests[0].z, "q": associations.q[0]}, features)
        self.pathways = pd.DataFrame({"z": found.z[0], "q": found.q[0]}, np.take(names, found.membership.units))
        self.called = np.sign(self.molecules.query("q < 0.05")["z"])
        self.findings = [self.pathways.index[each.pathway] for each in found.accounts[0].leaders if each.supported]
        self.said = " ".join([*plan.statement, *associations.statement])
        self.patients, self.paired = len(set(plan.design.patients)), plan.paired

    @property
    def is_empty(self):
        return not (len(self.called) or self.findings)


@pytest.fixture(scope="module")
def answer(reactome):
    return lambda *study, **options: Answer(reactome, *study, **options)


@pytest.fixture
def train(reactome):
    usual = QUICK | {"target": "state", "source": reactome.id, "permutations": 200, "name": "misled", "replace": True}
    return lambda *study, **options: pathlens.train(*study, **usual | options)


def test_a_one_sided_change_makes_no_other_gene_fall(answer):
    logs, sheet, random = noise(90)
    risen = random.random(len(GENES)) < 0.2
    called = answer(logs + np.outer(risen, cases(sheet)), sheet).called
    assert (called.reindex(logs.index[risen]) == 1).all()
    assert (called == -1).sum() <= 3


def test_a_panel_that_mostly_rises_gets_a_question_and_no_fall(train):
    logs, sheet, _ = noise(60)
    logs = logs[30:117] + np.outer(np.append(np.linspace(0.4, 2, 60), np.zeros(27)), cases(sheet))
    run = train(logs, sheet, write_report=True)
    assert not (run.biomarkers.query("q < 0.05")["effect"] == -1).any()
    assert "--normalisation none" in run.info.finding
    assert "no direction that depended on it" in (run.path / "report.html").read_text()
    assert (train(logs, sheet, normalisation="none").biomarkers.query("q < 0.05")["effect"] == 1).sum() >= 58


@pytest.mark.parametrize("base", [2, np.e, 10])
def test_the_floor_of_logarithms_of_x_plus_one_makes_no_difference(answer, base):
    logs, sheet, _ = noise(120)
    amounts = 2 ** (1.5 * logs - 29) * (1 + cases(sheet))
    found = answer(np.log1p(amounts) / np.log(base), sheet)
    assert (found.is_empty, "floor at 0" in found.said) == (True, True)


def test_new_samples_with_a_floor_are_normalised_as_the_training_samples_were(train):
    logs, sheet, _ = noise(40)
    amounts = 2 ** (logs - 19 + np.outer(IS_STEROL, cases(sheet)))
    run = train(np.log2(amounts + 1), sheet)
    plain, loaded = (pathlens.predict(run, np.log2(factor * amounts + 1))["p_case"] for factor in (1, 1.5))
    np.testing.assert_allclose(loaded, plain, atol=1e-4)


def test_zeros_among_logarithms_are_gaps_in_training_and_in_prediction(train):
    logs, sheet, _ = noise(40)
    logs = logs - 0.7 * cases(sheet)
    run, with_gaps = train(logs.where(logs > 18, 0), sheet), logs.where(logs > 18)
    assert run.info.finding.startswith("Nothing is supported")
    assert "zeros lie far from all other values" in " ".join(run.info.design)
    pd.testing.assert_frame_equal(pathlens.predict(run, with_gaps.fillna(0)), pathlens.predict(run, with_gaps))


@pytest.fixture(scope="module")
def proteome(answer):
    """Logarithms with a limit of detection and one changed pathway; and their answer."""
    logs, sheet, random = noise(24, 1)
    logs = logs + 1.5 * np.outer(IS_STEROL, cases(sheet)) + random.normal(0, 0.4, 24)
    logs = logs.where(logs + random.normal(0, 0.5, logs.shape) > 17.5)
    found = answer(logs, sheet)
    assert found.findings == [CHOLESTEROL]
    return logs, sheet, found


@settings(max_examples=6)
@given(shifts=strategies.lists(strategies.floats(-3, 3), min_size=24, max_size=24), linear=strategies.booleans())
def test_nothing_changes_when_samples_are_scaled(answer, proteome, shifts, linear):
    logs, sheet, before = proteome
    shifted = logs + shifts + 1.3 * cases(sheet)
    after = answer(2**shifted if linear else shifted, sheet)
    pd.testing.assert_frame_equal(after.molecules, before.molecules, atol=1e-3, rtol=0)
    pd.testing.assert_frame_equal(after.pathways, before.pathways, atol=0.02, rtol=0)
    assert after.findings == before.findings


@settings(max_examples=4)
@given(seed=strategies.integers(0, 1000), rename=strategies.booleans())
def test_the_order_of_rows_and_samples_changes_only_the_draws(answer, proteome, seed, rename):
    logs, sheet, before = proteome
    logs, sheet = logs.sample(frac=1, random_state=seed), sheet.sample(frac=1, random_state=seed)
    logs = logs[sheet["sample"]]
    if rename:
        # Samples are sorted by name, so only new names put them in another order.
        logs.columns = sheet["sample"] = [f"N{number:02}" for number in range(24)]
    after = answer(logs, sheet)
    pd.testing.assert_frame_equal(after.molecules.loc[GENES], before.molecules, atol=0.02, rtol=0)
    np.testing.assert_allclose(after.pathways["z"], before.pathways["z"], rtol=0.25, atol=0.1)
    assert after.findings == before.findings


@settings(max_examples=4)
@given(names=strategies.lists(strategies.text("abcxyz", min_size=2), min_size=2, max_size=2, unique=True))
def test_renaming_the_classes_flips_signs_at_most(answer, proteome, names):
    logs, sheet, before = proteome
    after = answer(logs, sheet.assign(state=np.take(names, cases(sheet) * 1)))
    flipped = after.molecules.assign(z=after.molecules["z"] * (1 if names[0] < names[1] else -1))
    pd.testing.assert_frame_equal(flipped, before.molecules, atol=1e-3, rtol=0)
    pd.testing.assert_frame_equal(after.pathways, before.pathways, atol=0.02, rtol=0)
    assert after.findings == before.findings


def test_a_finding_that_rests_on_one_cluster_of_genes_says_so_everywhere(train):
    logs, sheet, _ = noise(30)
    run = train(logs + np.outer(IS_STEROL - 1.0 * logs.index.isin(INTERFERONS), cases(sheet)), sheet, write_report=True)
    leaders = pathlens.groups(run).dropna(subset="rank").set_index("effect")
    assert (leaders["locus"][-1], pd.isna(leaders["locus"][1])) == ("9p21", True)
    assert pathlens.ask(run, run.info.sources[0].id)["locus"].dropna().tolist() == ["9p21"]
    assert "one cluster of genes, at 9p21" in " ".join(
        command("top", "misled", "--groups", COLUMNS="250").stdout.split()
    )
    assert "one cluster of genes, at 9p21" in (run.path / "report.html").read_text()


PATIENTS, VISITS = np.arange(48) // 4, np.arange(48) % 4
REPEATS = {
    "a column of any title": (None, {"PID": [f"x{7 * each + 3}" for each in PATIENTS]}),
    "names with visits": ([f"P{number // 4:02}_V{number % 4}" for number in range(48)], {}),
    "names with the visit first": ([f"V{number % 4}-P{number // 4:02}" for number in range(48)], {}),
    "numbers within each class": (None, {"replicate": PATIENTS % 6 + 1, "tech": VISITS + 1}),
    "consecutive names": ([f"run{number}" for number in range(48)], {}),
}


@pytest.mark.parametrize("kind", REPEATS)
def test_repeated_samples_are_inferred_from_their_likeness(answer, kind):
    names, columns = REPEATS[kind]
    logs, sheet, random = noise(48, names=names)
    sheet, repeated = sheet.assign(**columns), logs + shared_by(PATIENTS, random)
    found = answer(repeated, sheet)
    assert (found.patients, found.is_empty, "Inferred: the samples form 12 groups" in found.said) == (12, True, True)
    assert len(answer(repeated, sheet, group="none").called) > 10
    assert answer(logs, sheet).patients == 48


def test_inferred_patients_stay_in_one_fold_and_the_draft_calls_them_inferred(train):
    logs, sheet, random = noise(64)
    patients = np.arange(64) // 4
    run = train(logs + shared_by(patients, random), sheet.assign(USUBJID=patients + 100), write_report=True)
    assert run.samples.groupby("patient")["fold"].nunique().tolist() == [1] * 16
    assert "inferred to form 16 independent groups" in (run.path / "report.html").read_text()


def test_a_test_cohort_may_not_share_inferred_patients_with_training(train):
    logs, sheet, random = noise(48)
    sheet = sheet.assign(PID=[f"x{7 * each + 3}" for each in PATIENTS])
    logs += shared_by(PATIENTS, random)
    with pytest.raises(InputError, match="12 patients of the test cohort are also in training"):
        train(logs, sheet, test=(logs + random.normal(0, 0.5, logs.shape), sheet))


def test_the_classes_that_a_contrast_merges_are_no_patients(answer):
    logs, sheet, random = noise(16, names=[f"{kind}_{number}" for kind in "ABCD" for number in range(4)])
    kinds = np.arange(16) // 4
    found = answer(
        logs + shared_by(kinds, random), sheet.assign(state=np.take(list("ABCD"), kinds)), contrast="A,B:C,D"
    )
    assert found.patients == 16


def test_two_cell_lines_a_class_get_a_question(answer):
    logs, sheet, random = noise(12)
    lines = np.arange(12) // 3
    with pytest.raises(InputError, match=r"4 groups of alike ones by the column 'cell_line'.*--group none"):
        answer(
            logs + shared_by(lines, random), sheet.assign(cell_line=np.take(["HeLa", "A549", "K562", "U2OS"], lines))
        )


@pytest.mark.parametrize("options", [{}, {"covariates": "day"}])
def test_the_cells_of_a_factorial_design_are_no_patients(answer, options):
    names = [f"{kind}_d{day}_rep{number}" for kind in ("WT", "KO") for day in (0, 3, 7) for number in (1, 2, 3, 4)]
    logs, sheet, random = noise(24, names=names)
    days = np.arange(24) // 4 % 3
    logs += (
        shared_by(days, random, 1) + shared_by(np.arange(24) // 4, random, 0.3) + 2 * np.outer(IS_STEROL, cases(sheet))
    )
    found = answer(logs, sheet.assign(day=np.take(["d0", "d3", "d7"], days)), **options)
    assert (found.patients, "Adjusted for day" in found.said) == (24, True)
    assert found.pathways["q"][CHOLESTEROL] < 1e-6


def test_mice_of_one_number_are_pairs_only_if_they_are_alike(answer):
    logs, sheet, random = noise(8)
    sheet = sheet.assign(mouse=np.arange(8) % 4 + 1)
    found = answer(logs, sheet)
    assert (found.paired, found.patients, "makes no pairs" in found.said) == (False, 8, True)
    assert answer(logs + shared_by(np.arange(8) % 4, random), sheet).paired
    assert answer(logs, sheet, group="mouse").paired


def test_two_similar_patients_of_a_large_cohort_stay_two(answer):
    logs, sheet, random = noise(100)
    centred = logs.sub(logs.mean(axis=1), axis=0).iloc[:, 0]
    logs.iloc[:, 1] = logs.iloc[:, 0] - 0.2 * centred + random.normal(0, 0.25, len(GENES))
    assert answer(logs, sheet).patients == 100
    logs.iloc[:, 1] = logs.iloc[:, 0] + random.normal(0, 0.1, len(GENES))
    assert answer(logs, sheet).patients == 99


def test_age_at_two_visits_is_tested_between_patients(answer):
    logs, sheet, random = noise(60)
    age = random.integers(20, 80, 30).repeat(2) + np.arange(60) % 2
    sheet = sheet.assign(patient=np.arange(60) // 2, age=age)
    assert answer(logs + np.outer(IS_STEROL, age / 30), sheet, target="age").findings == [CHOLESTEROL]


BATCHES = np.r_[[0] * 20, [1] * 4, [0] * 4, [1] * 20]


@pytest.mark.parametrize(("column", "labels"), [("site", ["Lund", "Oslo"]), ("TMT_set", [1, 2])])
def test_a_column_whose_samples_are_alike_is_a_batch_whatever_its_title(answer, column, labels):
    logs, sheet, random = noise(48)
    sheet, shifted = sheet.assign(**{column: np.take(labels, BATCHES)}), logs + shared_by(BATCHES, random, 0.25)
    found = answer(shifted, sheet)
    assert (found.is_empty, f"Adjusted for {column} (2 batches, inferred" in found.said) == (True, True)
    assert len(answer(shifted, sheet, batch="none").called) > 10
    assert "Adjusted" not in answer(logs, sheet).said


@pytest.mark.parametrize("outcome", [{}, {"target": "dose"}, {"target": None, "time": "days", "event": "dead"}])
def test_a_batch_alone_earns_no_score_and_no_panel(train, outcome):
    logs, sheet, random = noise(144)
    batches = BATCHES.repeat(3)
    sheet = sheet.assign(batch=batches, dose=random.normal(2 * batches), days=random.exponential(9.0**batches), dead=1)
    study, options = (logs + shared_by(batches, random), sheet), outcome | {"panel": 3, "baselines": "default"}
    run, unadjusted = train(*study, **options), train(*study, **options, batch="none", name="unadjusted")
    metric = run.info.cv.scores[0].metric
    chance = 0 if metric == "r2" else 0.5
    assert score(run, "cv", metric, "ridge") < chance + 0.1 < chance + 0.18 < score(unadjusted, "cv", metric, "ridge")
    assert score(run, "cv", metric) < chance + 0.1
    assert (run.info.panel, "the batches alone reach" in run.info.cv.verdict) == (None, True)
    with pytest.raises(NotFoundError, match="nothing differs beyond the batches"):
        pathlens.panel(run)


def test_a_panel_takes_the_markers_of_the_outcome_and_not_those_of_a_batch(train):
    logs, sheet, _ = noise(144)
    batches = BATCHES.repeat(3)
    logs += (
        0.5 * np.outer(IS_STEROL, cases(sheet))
        + 4 * np.outer(np.arange(len(GENES)) % 10 == 9, batches) * ~IS_STEROL[:, None]
    )
    run = train(logs, sheet.assign(batch=batches), panel=3)
    assert {term.id for term in run.info.panel.molecules} <= set(STEROLS)
    assert pathlens.panel(run, 2).by_size == run.info.panel.by_size[:2]


def test_gaps_in_a_covariate_let_nothing_of_it_through(answer):
    logs, sheet, random = noise(200)
    age = random.normal(50 + 15 * cases(sheet), 8)
    logs, blank = logs + np.outer(IS_STEROL, age / 8), random.random(200) < 0.2
    for gap in (np.nan, -999):
        found = answer(logs, sheet.assign(age=np.where(blank, gap, age)), covariates="age")
        assert (found.is_empty, f"{blank.sum()} samples lack 'age'" in found.said) == (True, True)
    with pytest.raises(InputError, match="lack no 'age', which is too few"):
        answer(logs, sheet.assign(age=np.where(cases(sheet), np.nan, age)), covariates="age")


@pytest.mark.parametrize("wild", [-999, 249])
def test_one_wild_outcome_is_named_and_erases_nothing(answer, wild, capsys):
    logs, sheet, random = noise(60)
    bmi = random.normal(26, 3, 60)
    found = answer(logs + np.outer(IS_STEROL, bmi / 6), sheet.assign(bmi=np.append(wild, bmi[1:])), target="bmi")
    assert (found.findings, "Inferred to be missing: 1 of the values" in found.said) == ([CHOLESTEROL], True)
    assert f"{sheet['sample'][0]} ({wild})" in capsys.readouterr().err
    assert sheet["sample"][0] not in found.said


def test_the_value_that_counts_as_the_event_is_stated(answer):
    logs, sheet, random = noise(40)
    sheet = sheet.assign(days=random.exponential(500, 40), relapse_free=["Yes", "No"] * 20)
    found = answer(logs, sheet, target=None, time="days", event="relapse_free=no")
    assert "The event is where 'relapse_free' is 'No'" in found.said


def test_real_cohorts_have_their_own_patients(answer, data):
    def of(name, **options):
        folder = data / "cohorts" / name
        return answer(next(folder.glob("matrix.*")), folder / "samples.tsv", **options)

    aki, mammary = of("aki", target="group"), of("mouse_mammary", target="label")
    assert (35 <= aki.patients <= 50, "Inferred" in aki.said) == (True, True)
    assert not any("ABC" in name for name in aki.findings)
    assert (mammary.patients, len(mammary.called) > 8000) == (12, True)
    assert of("tcga_lgg", target=None, time="time_days", event="event").patients == 479
    assert "Adjusted" not in of("covid_charite", target="label").said
