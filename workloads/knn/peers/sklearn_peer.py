"""scikit-learn: NearestNeighbors by brute force"""

import sklearn
from bench_plugin import Arrays, Params
from numpy_vote import vote
from sklearn.neighbors import NearestNeighbors

WORKLOAD, DEVICE = "knn", "cpu"

sklearn.set_config(assume_finite=True, skip_parameter_validation=True)


def run(inputs: Arrays, outputs: Arrays, params: Params) -> Arrays:
    if len(inputs["queries"]) == 0:  # scikit-learn refuses an empty array.
        return {}
    model = NearestNeighbors(n_neighbors=params["k"], algorithm="brute").fit(inputs["train"])
    neighbors = model.kneighbors(inputs["queries"], return_distance=False)
    vote(inputs["labels"], neighbors, params["classes"], outputs["predictions"])
    return {"neighbors": neighbors}
