"""The `slice` parameter, and Python's rules for a range applied to many lengths at once."""

import functools
from typing import Any

# Bounds beyond this mean the same for every list, and sums of them fit in 64 bits.
FAR = 1 << 61


@functools.cache
def parse(text: str) -> tuple[int | slice, ...]:
    """What Python passes to `array[text]`."""

    def number(word: str) -> int | None:
        return max(-FAR, min(int(word), FAR)) if word.strip() else None

    parts = text.split(",")
    return tuple(slice(*map(number, p.split(":"))) if ":" in p else int(p) for p in parts)


def first_and_count(kept: slice, lengths: Any) -> tuple[Any, Any]:
    """Where `kept` begins in each sequence, and how much it keeps. Takes int64, NumPy or torch."""
    step = kept.step or 1
    lowest = -1 if step < 0 else 0

    def clipped(bound: int | None, default: int) -> Any:
        bound = default if bound is None else bound
        return (
            (lengths + bound).clip(min=lowest) if bound < 0 else (lengths + lowest).clip(max=bound)
        )

    first = clipped(kept.start, FAR if step < 0 else 0)
    stop = clipped(kept.stop, -FAR if step < 0 else FAR)
    return first, (-((first - stop) // step)).clip(min=0)
