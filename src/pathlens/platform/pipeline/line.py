"""From a matrix and an outcome to a stored, explained run. Each stage takes values and gives one."""

from collections.abc import Callable

from threadpoolctl import threadpool_limits

from pathlens.models.compute.device import exactly_on
from pathlens.platform.collection import rarely_collecting
from pathlens.platform.pipeline.associate import associate
from pathlens.platform.pipeline.build import build
from pathlens.platform.pipeline.describe import Analysis, describe
from pathlens.platform.pipeline.design import design
from pathlens.platform.pipeline.explain import explain
from pathlens.platform.pipeline.find import announce, find
from pathlens.platform.pipeline.learn import learn
from pathlens.platform.pipeline.levels import levels_of
from pathlens.platform.pipeline.read import Training, read
from pathlens.platform.pipeline.replicate import replicate
from pathlens.platform.pipeline.store import Record, record, store
from pathlens.platform.pipeline.validate import validate
from pathlens.platform.runs.run import Run


def train(request: Training, meanwhile: Callable[[Run], object]) -> Run:
    """``meanwhile`` gets the run as soon as its folder is there."""
    # Our own threads fill the cores; those of the BLAS would only spin beside them.
    with threadpool_limits(1, "blas"), rarely_collecting():
        return store(_analyse(request), meanwhile)


def _analyse(request: Training) -> Record:
    plan = design(read(request))
    associations = associate(plan)
    built = build(plan, associations)
    findings = find(plan, built, associations)
    announce(plan, findings)
    with exactly_on(plan.study.settings.device):
        learnt = learn(plan, built, findings)
        explained = explain(learnt)
        validation = validate(plan, built, findings, learnt)
    levels = levels_of(plan, associations, built, learnt)
    analysis = Analysis(plan, associations, built, findings, learnt, explained, levels)
    details = describe(analysis)
    return record(analysis, details, validation, replicate(analysis, details))
