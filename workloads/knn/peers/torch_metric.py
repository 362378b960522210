"""The metrics, for the peers on a GPU."""

import torch
from bench_plugin import Arrays, Params
from torch_vote import vote


def unit(points: torch.Tensor) -> torch.Tensor:
    norms = torch.linalg.vector_norm(points, dim=1, keepdim=True)
    return points / norms.masked_fill_(norms == 0, 1)


def tables(inputs: Arrays, params: Params) -> tuple[torch.Tensor, torch.Tensor]:
    """The training rows and the queries. For cosine they are such that `dot` serves."""
    train, queries = torch.from_dlpack(inputs["train"]), torch.from_dlpack(inputs["queries"])
    return (unit(train), unit(queries)) if params["metric"] == "cosine" else (train, queries)


def scores_of(
    train: torch.Tensor, queries: torch.Tensor, neighbors: torch.Tensor, params: Params
) -> torch.Tensor:
    rows, query = train[neighbors], queries[:, None]
    terms = rows.sub_(query).square_() if params["metric"] == "euclidean" else rows.mul_(query)
    return terms.sum(dim=2)


def conclude(
    inputs: Arrays,
    outputs: Arrays,
    params: Params,
    train: torch.Tensor,
    queries: torch.Tensor,
    neighbors: torch.Tensor,
) -> Arrays:
    """Votes, and gives what else `run` has to return besides the neighbours."""
    labels, predictions = (
        torch.from_dlpack(inputs["labels"]),
        torch.from_dlpack(outputs["predictions"]),
    )
    vote(labels, neighbors, params["classes"], predictions)
    return {"scores": scores_of(train, queries, neighbors, params)} if "scores" in outputs else {}
