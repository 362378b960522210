"""Answers bench's requests about one workload. The other side is python_hooks.cpp."""

import json
import os
import socket
import traceback
import warnings
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from bench_plugin import Unsupported, libraries, packages

from bench_workload import Definition, DefinitionError, arrays, declare, formats, hooks

SOCKET = 3
PACKAGES = Path(__file__).parents[1]
NO_GPU = ("not compiled with CUDA", "no NVIDIA driver", "No CUDA GPUs")

Message = dict[str, Any]


def describe(error: BaseException) -> str:
    """The traceback, from the first frame that is not bench's own."""
    frames = error.__traceback__
    while frames and Path(frames.tb_frame.f_code.co_filename).is_relative_to(PACKAGES):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()


def refusal(error: BaseException) -> Message:
    if isinstance(error, ModuleNotFoundError):
        return {"error": "unavailable", "message": packages.advice(error)}
    if any(words in str(error) for words in NO_GPU):
        return {"error": "unavailable", "message": f"needs a GPU: {error}"}
    if isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError":
        return {"error": "unsupported", "message": f"ran out of memory: {error}"}
    if isinstance(error, Unsupported):
        return {"error": "unsupported", "message": str(error)}
    is_ours = isinstance(error, DefinitionError)
    return {"refusal": str(error) if is_ours else f"its code failed:\n{describe(error)}"}


def received(messages: Message, homes: dict[str, str]) -> dict[str, Any]:
    return {
        name: arrays.receive(message, arrays.home_for(name, homes))
        for name, message in messages.items()
    }


def as_json(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    raise DefinitionError(f"{value!r} cannot be a setting; use a number, text, True or False")


class Server:
    """A method for each request. Nothing is kept between them, since bench may start another."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.outbox = arrays.Outbox()

    @cached_property
    def definition(self) -> Definition:
        definition = formats.load(self.path)
        hooks.prepare_libraries()
        return definition

    def find(self, _request: Message) -> Message:
        files = sorted(file for file in self.path.iterdir() if file.is_file())
        return {"files": [file.name for file in files if formats.format_of(file)]}

    def declare(self, request: Message) -> Message:
        return declare.declare(self.definition, request["params"])

    def make_inputs(self, request: Message) -> Message:
        return self._send(hooks.make_inputs(self.definition, request["params"], request["draw"]))

    def reference(self, request: Message) -> Message:
        definition, traits = self.definition, request["traits"]
        inputs = received(request["inputs"], traits["homes"])
        # bench also calls it on values that its author never meant, which NumPy would warn of.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)
            outputs = hooks.reference(definition, inputs, request["params"], traits["rigid"])
        return self._send(outputs)

    def check(self, request: Message) -> Message:
        definition, traits, params = self.definition, request["traits"], request["params"]

        def objection_to(which: str) -> str | None:
            inputs = received(request["inputs"], traits["homes"])
            outputs = received(request[which], traits["output_homes"])
            expected = received(request["expected"], traits["output_homes"])
            with np.errstate(all="ignore"):
                return hooks.check(definition, inputs, outputs, expected, params)

        try:
            return {"objection": objection_to("outputs") or ""}
        except (AssertionError, IndexError) as error:
            # A failed assertion or a wild index is the outputs' fault, if the hook is sound.
            objection_to("expected")
            return {"objection": f"it raised {type(error).__name__}: {str(error).strip()}"}

    def _send(self, named: dict[str, Any]) -> Message:
        return {"arrays": {name: self.outbox.send(array) for name, array in named.items()}}

    def answer(self, request: Message) -> str:
        self.outbox.clear()
        try:
            reply = json.dumps(
                getattr(self, request["do"])(request), default=as_json, allow_nan=False
            )
            libraries.release_gpu_memory()
            return reply
        except (Exception, SystemExit) as error:
            return json.dumps(refusal(error))


def serve(path: Path) -> None:
    os.set_inheritable(SOCKET, False)
    server = Server(path)
    with socket.socket(fileno=SOCKET).makefile("rw", encoding="utf-8") as channel:
        greeting = {"protocol": 1, "workload": path.stem, "device": "cpu", "build": {}}
        print(json.dumps(greeting), file=channel, flush=True)
        for line in channel:
            print(server.answer(json.loads(line)), file=channel, flush=True)
