"""k-nearest-neighbour classification. Floats are f32 or f64, and integers are int64.

in   train[n, dim], labels[n], queries[m, dim]
out  neighbors[m, k], nearest first; predictions[m], their vote, which the lowest class wins
"""

from typing import Any

import numpy as np

WORKLOAD, DEVICE = "knn", "cpu"


def run(inputs: dict[str, Any], outputs: dict[str, Any], params: dict[str, Any]) -> None:
    for row, query in enumerate(inputs["queries"]):
        distances = np.square(inputs["train"] - query).sum(axis=1)
        nearest = distances.argsort(kind="stable")[: params["k"]]
        classes, votes = np.unique(inputs["labels"][nearest], return_counts=True)
        outputs["neighbors"][row] = nearest
        outputs["predictions"][row] = classes[votes.argmax()]
