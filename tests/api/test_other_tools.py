import warnings

import networkx
import numpy as np

import pathlens


def test_results_leave_for_notebooks_and_other_tools(planted, tmp_path):
    found = pathlens.subgraph(planted, "Plasma lipoprotein remodeling")
    found.to_graphml(tmp_path / "walk.graphml")
    read = networkx.read_graphml(tmp_path / "walk.graphml")
    assert {(a, b, share) for a, b, share in read.edges(data="share")} == set(
        found.edges[["source", "target", "share"]].itertuples(index=False)
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert len(found.to_py2neo().relationships) == len(found.edges)
        explanation = planted.to_shap("ill")
    assert np.ptp(explanation.base_values) < 1e-3
    assert explanation.feature_names[np.abs(explanation.values).mean(0).argmax()].startswith("APO")
