"""Lets a function of the user's be called as `run(inputs, outputs, params)` is."""

import inspect
from collections.abc import Callable, Collection, Mapping

from bench_plugin import Arrays, Params

Run = Callable[[Arrays, Arrays, Params], object]
GROUPS = ("inputs", "outputs", "params")


def as_run(function: Callable[..., object], names: Collection[str], outputs: list[str]) -> Run:
    """`function` names what it wants: a group, or one of the arrays and parameters in `names`."""
    known = [*GROUPS, *names]
    parameters = inspect.signature(function).parameters.values()
    required = [
        p.name
        for p in parameters
        if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    ]
    wanted = [p.name for p in parameters if p.name in known]
    unknown = [name for name in required if name not in known]
    if unknown and (len(required) != len(GROUPS) or set(wanted) - set(GROUPS)):
        raise TypeError(f"it takes '{unknown[0]}', which is none of {', '.join(known)}")

    def run(*groups: Arrays) -> object:
        # It has its own names for the three groups, or takes *args.
        if unknown or (parameters and not wanted):
            result = function(*groups)
        else:
            values = groups[2] | groups[0] | groups[1] | dict(zip(GROUPS, groups, strict=True))
            result = function(**{name: values[name] for name in wanted})
        if result is None or isinstance(result, Mapping):
            return result
        arrays = result if isinstance(result, tuple) else (result,)
        if len(arrays) != len(outputs):
            raise ValueError(f"it returned {len(arrays)} arrays for {', '.join(outputs)}")
        return dict(zip(outputs, arrays, strict=True))

    return run
