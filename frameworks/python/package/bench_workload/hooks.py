"""Calls a workload's functions, in the same way wherever they are called from."""

import random
import sys
from collections.abc import Collection
from typing import Any

import numpy as np

from bench_workload import Arrays, Definition, DefinitionError, Params, arrays


def make_inputs(definition: Definition, params: Params, draw: int = 0) -> dict[str, Any]:
    """Draw 0 is the case's own data: that of `numpy.random.default_rng(seed)`."""
    seed = params.get("seed", 0)
    seeds = np.random.SeedSequence(seed, spawn_key=(draw,) if draw else ())
    # For workloads that draw from a library's global state instead of `rng`.
    word = int(seeds.generate_state(1)[0])
    random.seed(word)
    np.random.seed(word)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(word)
    rng = np.random.default_rng(seeds)
    made = arrays.require_arrays("make_inputs", definition.make_inputs(params.copy(), rng))
    vary = definition.suite and definition.suite.vary
    return arrays.require_arrays("vary", vary(made, rng)) if draw and vary else made


def prepare_libraries() -> None:
    """For after a workload has been loaded."""
    if torch := sys.modules.get("torch"):
        torch.set_grad_enabled(False)
        # Its convolutions use TF32 by default, which would then pass as the reference's own error.
        torch.backends.cudnn.allow_tf32 = False


def reference(
    definition: Definition,
    inputs: Arrays,
    params: Params,
    rigid: Collection[str],
    in_place: Collection[str] = (),
) -> dict[str, Any]:
    """What it returns, and the inputs named in `in_place` as it leaves them.

    NumPy rounds every partial sum of a narrow float, so it gets those as f32, unless `rigid`.
    """
    usable = dict(inputs)
    for name, array in inputs.items():
        is_narrow = arrays.type_of(array) in arrays.NARROW_FLOATS
        if is_narrow and not arrays.is_tensor(array) and name not in rigid:
            usable[name] = array.astype(np.float32)
    result = definition.reference(usable, params.copy())
    if in_place:
        result = {**result, **{name: usable[name] for name in in_place}}
    return arrays.require_arrays("reference", result)


def check(
    definition: Definition, inputs: Arrays, outputs: Arrays, expected: Arrays, params: Params
) -> str | None:
    assert definition.check is not None
    objection = definition.check(inputs, outputs, expected, params.copy())
    if objection is None or (isinstance(objection, str) and objection):
        return objection
    raise DefinitionError(
        f"check returned {objection!r}; return None if right, else text that says what is wrong"
    )
