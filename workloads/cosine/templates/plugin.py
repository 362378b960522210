"""Each vector's most similar other vector. Floats are f32 or f64, and integers are int64.

  in   vectors[n, dim], ids[n]
  out  match[n], match_id[n], similarity[n]; -1, -1 and 0 where there is no candidate
A zero vector has no match and is nobody's. With among=earlier, only earlier rows are candidates.
"""

from typing import Any

import numpy as np

WORKLOAD, DEVICE = "cosine", "cpu"


def run(inputs: dict[str, Any], outputs: dict[str, Any], params: dict[str, Any]) -> None:
    outputs["match"][:], outputs["match_id"][:], outputs["similarity"][:] = -1, -1, 0
    norms = np.linalg.norm(inputs["vectors"], axis=1)
    rows = np.flatnonzero(norms)
    units = inputs["vectors"][rows] / norms[rows, None]
    for place, row in enumerate(rows):
        cosines = units @ units[place]
        cosines[place : None if params["among"] == "earlier" else place + 1] = -np.inf
        best = cosines.argmax()
        if cosines[best] > -np.inf:
            outputs["match"][row] = rows[best]
            outputs["match_id"][row] = inputs["ids"][rows[best]]
            outputs["similarity"][row] = cosines[best].clip(-1, 1)
