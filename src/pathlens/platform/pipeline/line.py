"""From a matrix and an outcome to a stored, explained run. Each stage takes values and gives one."""

from threadpoolctl import threadpool_limits

from pathlens.platform.pipeline.associate import associate
from pathlens.platform.pipeline.build import build
from pathlens.platform.pipeline.design import design
from pathlens.platform.pipeline.explain import explain
from pathlens.platform.pipeline.find import find
from pathlens.platform.pipeline.learn import learn
from pathlens.platform.pipeline.read import Training, read
from pathlens.platform.pipeline.store import Results, store
from pathlens.platform.pipeline.validate import validate
from pathlens.platform.runs.run import Run


def train(request: Training) -> Run:
    # Our own threads fill the cores; those of the BLAS would only spin beside them.
    with threadpool_limits(1, "blas"):
        study = design(read(request))
        built = build(study)
        learnt = learn(study, built)
        associations = associate(built, learnt)
        explained = explain(learnt)
        findings = find(built, learnt, associations, explained)
        validation = validate(built, learnt)
    return store(Results(study, built, learnt, associations, explained, findings, validation))
