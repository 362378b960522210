"""scikit-learn: NearestNeighbors by brute force"""

import sklearn
from bench_plugin import Arrays, Params, Shapes, Unsupported
from numpy_vote import vote
from sklearn.neighbors import NearestNeighbors

WORKLOAD, DEVICE = "knn", "cpu"

sklearn.set_config(assume_finite=True, skip_parameter_validation=True)


def setup(shapes: Shapes, params: Params) -> None:
    if params["metric"] == "dot":
        raise Unsupported("scikit-learn has no dot metric")


def run(inputs: Arrays, outputs: Arrays, params: Params) -> Arrays:
    if len(inputs["queries"]) == 0:  # scikit-learn refuses an empty array.
        return {}
    metric = "sqeuclidean" if params["metric"] == "euclidean" else "cosine"
    model = NearestNeighbors(n_neighbors=params["k"], algorithm="brute", metric=metric)
    distances, neighbors = model.fit(inputs["train"]).kneighbors(inputs["queries"])
    if "scores" in outputs:
        outputs["scores"][:] = 1 - distances if metric == "cosine" else distances
    vote(inputs["labels"], neighbors, params["classes"], outputs["predictions"])
    return {"neighbors": neighbors}
