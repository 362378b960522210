"""Finds the formula of an extent from how it moves when one parameter at a time is changed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

ESTIMATE = "~"
# What grows faster, as 2 ** n does, is no size for `bench check` to vary.
STEEPEST_POWER = 4


@dataclass
class Step:
    """A parameter went from `before` to `after`, and the extent became `extent`."""

    before: int
    after: int
    extent: int


def formula_of(extent: int, steps: Mapping[str, Step], is_random: bool) -> str:
    """Text for a config. It starts with ESTIMATE where no simple formula fits."""
    steps = {name: step for name, step in steps.items() if step.extent != extent}
    if any(factors_of(extent, steps).count(name) > STEEPEST_POWER for name in steps):
        return f"{ESTIMATE}{extent}"
    if not is_random:
        if not steps:
            return str(extent)
        if text := product(extent, steps) or linear(extent, steps):
            return text
    factors = factors_of(extent, steps)
    scale = max(extent, 1) / math.prod(steps[name].before for name in factors)
    return f"{ESTIMATE}ceil({' * '.join([f'{scale:.3g}', *factors])})"


def factors_of(extent: int, steps: Mapping[str, Step]) -> list[str]:
    """Each parameter, as many times as the power with which the extent grows with it."""
    factors = []
    for name, step in steps.items():
        growth = math.log(max(step.extent, 1) / max(extent, 1))
        factors += [name] * round(growth / math.log(step.after / step.before))
    return factors


def product(extent: int, steps: Mapping[str, Step]) -> str | None:
    """As in "rows", "3 * rows * cols", "n * n / 2"."""
    factors = factors_of(extent, steps)
    for name, step in steps.items():
        if extent * Fraction(step.after, step.before) ** factors.count(name) != step.extent:
            return None
    scale = Fraction(extent, math.prod(steps[name].before for name in factors))
    text = " * ".join(factors if scale.numerator == 1 else [str(scale.numerator), *factors])
    # At other sizes the division may leave a remainder, and nothing shows which way it rounds.
    return text if scale.denominator == 1 else f"{ESTIMATE}ceil({text} / {scale.denominator})"


def linear(extent: int, steps: Mapping[str, Step]) -> str | None:
    """As in "rows + 1", "n - width + 1"."""
    terms = []
    for name, step in steps.items():
        slope, remainder = divmod(step.extent - extent, step.after - step.before)
        if remainder or abs(slope) > 2:
            return None
        terms.append({1: name, -1: f"-{name}"}.get(slope, f"{slope} * {name}"))
        extent -= slope * step.before
    text = " + ".join([*terms, str(extent)] if extent else terms).replace("+ -", "- ")
    return f"max(0, {text})" if "-" in text else text
