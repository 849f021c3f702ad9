"""The methods paragraph of one run, with its references."""

import re

from pathlens.api.report.prose import calling
from pathlens.api.report.results import Results
from pathlens.api.report.words import header, in_prose, model_name
from pathlens.models.training.preprocessing import NORMALISATIONS
from pathlens.models.validation.metrics import LEADING, RESAMPLES
from pathlens.platform.runs.panels import adjusted_batches
from pathlens.values.network import SUPPORTED

_REFERENCES = {
    "reactome": "Milacic M et al. (2024). The Reactome Pathway Knowledgebase 2024. Nucleic Acids Res 52:D672.",
    "graphite": "Sales G et al. (2012). graphite - a Bioconductor package to convert pathway topology to gene network. "
    "BMC Bioinformatics 13:20.",
    "limma": "Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential expression in "
    "microarray experiments. Stat Appl Genet Mol Biol 3:3.",
    "voom": "Law CW et al. (2014). voom: precision weights unlock linear model analysis tools for RNA-seq read counts. "
    "Genome Biol 15:R29.",
    "fdr": "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate: a practical and powerful approach to "
    "multiple testing. J R Stat Soc B 57:289.",
    "binn": "Hartman E et al. (2023). Interpreting biologically informed neural networks for enhanced proteomic "
    "biomarker discovery and pathway analysis. Nat Commun 14:5359.",
    "pathgnn": "Liang B et al. (2022). Risk stratification and pathway analysis based on graph neural network and "
    "interpretable algorithm. BMC Bioinformatics 23:394.",
    "cox": "Cox DR (1972). Regression models and life-tables. J R Stat Soc B 34:187.",
    "shap": "Lundberg SM, Lee SI (2017). A unified approach to interpreting model predictions. NeurIPS 30.",
    "gradients": "Sundararajan M et al. (2017). Axiomatic attribution for deep networks. ICML 34.",
    "curves": "Kaplan EL, Meier P (1958). Nonparametric estimation from incomplete observations. "
    "J Am Stat Assoc 53:457.",
}
_NORMALISED = ("not normalised", "centred on their medians", "centred on their means", "aligned to a robust reference")


def _data(results: Results) -> list[str]:
    info, first = results.info, results.run.fitted.preprocessings[0]
    scale = "were log2-transformed, with zeros as missing" if first.linear else "were taken as logarithms"
    if first.base:
        scale = "were inferred to be logarithms of x plus a constant"
    if NORMALISATIONS[first.normalisation] == "range":
        prepared = (
            f"For the tests, values {scale}. For the network, each sample was scaled from 0 to 1 as it was given."
        )
    elif first.counts and first.normalisation:
        prepared = "Counts were brought to one depth and log2-transformed."
    else:
        prepared = f"Values {scale}, and samples were {_NORMALISED[first.normalisation]}."
    sources = [
        f"{each.database} ({each.species}{f', release {each.release}' * (each.release != 'unknown')})"
        + next((f" [{key}]" for key in ("graphite", "reactome") if key in each.database.lower()), "")
        for each in info.sources
    ]
    return [
        f"Data were analysed with pathlens {info.version} (seed {info.settings.seed}).",
        prepared,
        f"Pathways came from {in_prose(sources)}.",
        *results.about_knowledge,
        f"Survival was classed as short or long at {info.question.horizon}; {info.censored:,} patients censored before "
        "then were left out of training." * bool(info.question.horizon),
    ]


def _tests(results: Results) -> list[str]:
    info = results.info
    if not info.supported:
        return ["No false discovery rates were computed."]
    if results.is_older:
        return ["z and q come from the older method, which related each unit's held-out attributions to the outcome."]
    against = {
        "classes": "between the classes" if len(info.classes) == 2 else "in each class against the rest",
        "number": f"for a slope on {info.target}",
        "time": "against the log-rank scores of survival",
    }[info.kind]
    unit = "inferred group" if info.patients_are_inferred else "patient"
    repeats = f", within {unit}s" if info.paired else f", with each {unit}'s repeated samples averaged"
    return [
        *(_stated(line) for line in info.design if line.startswith(("Inferred", "The event is")) or " lack " in line),
        f"Each of {info.rows_tested:,} molecules was tested {against} by a moderated t-test [limma]"
        + " with precision weights [voom]" * results.run.fitted.preprocessings[0].counts
        + repeats * (info.cv.patients < info.cv.samples)
        + (f", adjusted for {in_prose(names)}." if (names := info.adjusted_for) else "."),
        "Extreme residuals were winsorised." * (info.cv.patients >= 12),
        "Molecules with gaps were also tested for being detected."
        * bool((results.by_class("by_detection") == 1).any()),
        *_pathway_test(results),
        "A finding is a supported pathway that still stood out without the members of earlier findings.",
    ]


def _stated(line: str) -> str:
    """A sentence of the design, without the options that it names for the user."""
    return re.sub(r" \(--[^)]*\)| `--.*| Their repeated.*| The design is paired.*", "", line)


def _pathway_test(results: Results) -> list[str]:
    info = results.info
    draws = f"{info.settings.permutations} shuffled or rotated outcomes"
    if info.method == 2:
        return [
            f"Pathways were tested both against the other measured molecules and against {draws}.",
            f"False discovery rates (q) follow Benjamini and Hochberg [fdr], and q < {SUPPORTED} counted as supported.",
        ]
    return [
        "Fold changes were centred on their mode, which stood for the unchanged molecules."
        * (NORMALISATIONS[results.run.fitted.preprocessings[0].normalisation] == "reference"),
        "That mode was ambiguous, so no direction that depended on it was called." * bool(info.questions),
        "The false discovery rates (q) of molecules follow Benjamini and Hochberg [fdr].",
        f"Those of pathways are empirical, from {draws} to which the estimated true effects were added, shuffled among "
        "the molecules.",
        f"Results with q < {SUPPORTED} counted as supported.",
    ]


def _model(results: Results) -> list[str]:
    info, settings = results.info, results.info.settings
    if info.model == "binn":
        shape = f"{len(info.layers)} hidden layers" if not info.steered else "a unit for each pathway"
        network, explainer = f"A biologically informed neural network (BINN) [binn] with {shape}", "Deep SHAP [shap]"
    else:
        shape = f"{settings.blocks} blocks of {settings.convolution.upper()} convolution on {settings.edges} edges"
        network, explainer = (
            f"A pathway graph neural network (PathGNN) [pathgnn] with {shape}",
            "integrated gradients [gradients]",
        )
    loss = {
        "classes": "the cross-entropy",
        "number": "the squared error",
        "time": "the partial likelihood of Cox's proportional hazards model [cox]",
    }[info.kind]
    covariates = f" and {in_prose(each.name for each in info.covariates)}" if info.covariates else ""
    return [
        f"{network} took {info.features_used:,} of {info.features_given:,} rows{covariates} as inputs.",
        "It started from a ridge regression whose prior followed each molecule's evidence within the training fold, "
        "and each molecule's weight was routed to the pathways that account for it." * info.steered,
        f"An ensemble of {settings.ensemble} was trained on {loss} with Adam (learning rate {settings.learning_rate}, "
        f"weight decay {settings.weight_decay}, dropout {settings.dropout}, batches of {settings.batch_size}, at most "
        f"{settings.epochs} epochs).",
        f"Importance is the mean absolute attribution by {explainer}.",
    ]


def _validation(results: Results) -> list[str]:
    info = results.info
    controls = [model_name(model) for model in info.models[1:]]
    split = "attribution" if results.is_older else "level"
    folds = (
        f"leaving out each of {len(info.sites)} sites"
        if info.sites
        else f"{info.settings.folds}-fold cross-validation by patient"
    )
    size = len(info.panel.molecules) if info.panel else 0
    return [
        f"The {header(LEADING[info.kind])} comes from {folds}, with imputation and scaling fitted within each fold, "
        f"and intervals from {RESAMPLES:,} resamplings of patients." * bool(info.cv.scores),
        "Scores were adjusted for batches, by overlap weights for classes and otherwise by centring within each batch."
        * bool(info.cv.scores and adjusted_batches(info, results.samples) is not None),
        calling(results),
        f"Controls on the same folds were {in_prose(controls)}." if controls else "",
        f"The final ensemble was applied once to a test cohort of {info.test.samples:,} samples." if info.test else "",
        "Each molecule of that cohort was first moved to its training median."
        * bool(info.test and info.settings.align),
        f"A result replicated if it went the same way there at q < {SUPPORTED}, corrected over the supported results."
        * bool(info.replication),
        f"A panel of {size} molecules was chosen one at a time for a linear model, anew within each fold." * bool(size),
        f"Kaplan-Meier curves [curves] split patients at the median {split} or predicted risk, and hazard ratios come "
        "from Cox regression [cox] on that split, without covariates." * ("time" in results.samples),
    ]


def methods(results: Results) -> tuple[str, list[str]]:
    """The paragraph, and the references that it numbers."""
    text = " ".join(sentence for part in (_data, _tests, _model, _validation) for sentence in part(results) if sentence)
    citation = re.compile(rf"\[({'|'.join(_REFERENCES)})\]")
    cited = list(dict.fromkeys(citation.findall(text)))
    return citation.sub(lambda found: f"[{cited.index(found[1]) + 1}]", text), [_REFERENCES[key] for key in cited]
