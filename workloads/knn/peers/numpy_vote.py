"""The vote, for the peers whose library only finds neighbours."""

import numpy as np
from numpy.typing import NDArray

COUNTS_PER_CHUNK = 1 << 18

Integers = NDArray[np.int64]


def vote(labels: Integers, neighbors: Integers, classes: int, predictions: Integers) -> None:
    if classes > len(labels):  # Count only the classes that occur.
        names, labels = np.unique(labels, return_inverse=True)
        vote(labels, neighbors, len(names), predictions)
        predictions[:] = names[predictions]
        return
    chunk = max(1, COUNTS_PER_CHUNK // classes)
    for start in range(0, len(neighbors), chunk):
        votes = labels[neighbors[start : start + chunk]]
        votes += classes * np.arange(len(votes))[:, None]
        counts = np.bincount(votes.ravel(), minlength=classes * len(votes))
        predictions[start : start + chunk] = counts.reshape(-1, classes).argmax(axis=1)
