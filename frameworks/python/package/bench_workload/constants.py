"""A module's top-level numbers as parameters, so that what it derives from them follows."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from bench_workload import Params

LITERAL_NODES = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop)


def number_in(node: ast.expr) -> int | float | None:
    """The value of `4096` or `2048 * 2`."""
    if not all(isinstance(part, LITERAL_NODES) for part in ast.walk(node)):
        return None
    value = eval(compile(ast.Expression(node), "<constant>", "eval"))
    return value if isinstance(value, int | float) else None


def bindings(target: ast.expr, value: ast.expr) -> Iterator[tuple[str, str, int | None, Any]]:
    """For each number that is assigned: its parameter, its variable, its place in that, itself."""
    items = value.elts if isinstance(value, ast.Tuple | ast.List) else []
    if isinstance(target, ast.Tuple) and len(target.elts) == len(items):
        for part, item in zip(target.elts, items, strict=True):
            yield from bindings(part, item)
    elif isinstance(target, ast.Name):
        if (number := number_in(value)) is not None:
            yield target.id, target.id, None, number
        for place, item in enumerate(items):
            if (number := number_in(item)) is not None:
                name = target.id if len(items) == 1 else f"{target.id}_{place}"
                yield name, target.id, place, number


class Script:
    def __init__(self, file: Path) -> None:
        self.file = file
        self.tree = ast.parse(file.read_bytes(), str(file))
        # `shape = (3, 5)` gives shape_0 and shape_1, and `shape = (3,)` gives shape.
        self.defaults: Params = {}
        self._places: dict[str, tuple[ast.stmt, str, int | None]] = {}
        for statement in self.tree.body:
            match statement:
                case ast.Assign(targets, value):
                    pairs = [(target, value) for target in targets]
                case ast.AnnAssign(target, _, ast.expr() as value):
                    pairs = [(target, value)]
                case _:
                    continue
            for pair in pairs:
                for name, variable, place, number in bindings(*pair):
                    self.defaults[name] = number
                    self._places[name] = statement, variable, place

    def run(self, params: Params, names: dict[str, Any] | None = None) -> ModuleType:
        """Runs it among `names`, with each parameter set just after its own assignment."""
        # Triton and torch.compile look a function's module up by its name.
        name = f"_bench_script_{abs(hash(self.file))}"
        module = sys.modules[name] = ModuleType(name)
        scope = vars(module)
        scope.update({key: it for key, it in (names or {}).items() if not key.startswith("__")})
        scope["__file__"] = str(self.file)
        body = []
        for statement in self.tree.body:
            body.append(statement)
            for param, (assignment, variable, place) in self._places.items():
                if assignment is statement and param in params:
                    text = f"{variable} = {params[param]!r}"
                    if place is not None:
                        items = (
                            f"*{variable}[:{place}], {params[param]!r}, *{variable}[{place + 1}:]"
                        )
                        text = f"{variable} = {variable}.__class__([{items}])"
                    body += ast.parse(text).body
        exec(compile(ast.Module(body, []), str(self.file), "exec"), scope)
        return module
