"""Workloads that are written in Python.

A module in `formats` recognises one kind of file and turns it into a Definition. Everything else
(types, shapes, the tolerance, timing the reference) follows from that.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

Arrays = Mapping[str, Any]
Params = dict[str, Any]


class DefinitionError(Exception):
    """A workload breaks the rules. The message says how, so no traceback is shown."""


@dataclass
class Definition:
    name: str
    make_inputs: Callable[[Params, Any], Arrays]
    reference: Callable[[Arrays, Params], Arrays]
    check: Callable[[Arrays, Arrays, Arrays, Params], str | None] | None = None
    params: Params = field(default_factory=dict)
    # For each, the parameters that differ from `params`.
    presets: dict[str, Params] = field(default_factory=dict)
    # Keys of a JSON config. They override what bench finds out by calling the functions.
    config: dict[str, Any] = field(default_factory=dict)
