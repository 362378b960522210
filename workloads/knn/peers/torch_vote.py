"""The vote on a GPU, for the peers whose library only finds neighbours."""

import torch

COUNTS_PER_CHUNK = 1 << 27


def vote(
    labels: torch.Tensor, neighbors: torch.Tensor, classes: int, predictions: torch.Tensor
) -> None:
    if classes > len(labels):  # Count only the classes that occur.
        names, labels = labels.unique(return_inverse=True)
        vote(labels, neighbors, len(names), predictions)
        predictions.copy_(names[predictions])
        return
    chunk = max(1, COUNTS_PER_CHUNK // classes)
    for rows, winners in zip(neighbors.split(chunk), predictions.split(chunk), strict=True):
        counts = rows.new_zeros((len(rows), classes), dtype=torch.int32)
        counts.scatter_add_(1, labels[rows], counts.new_ones(1).expand(rows.shape))
        torch.argmax(counts, dim=1, out=winners)
