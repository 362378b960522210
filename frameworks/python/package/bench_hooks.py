"""Runs a Python workload's functions for bench. Usage: bench_hooks.py FILE_OR_FOLDER"""

import faulthandler
import json
import os
import sys
from pathlib import Path

OLDEST_PYTHON = (3, 10)
SOCKET = 3


def refuse(reason: str) -> None:
    greeting = {"protocol": 1, "error": "unavailable", "message": reason}
    os.write(SOCKET, json.dumps(greeting).encode() + b"\n")


def main(path: str) -> None:
    if sys.version_info[:2] < OLDEST_PYTHON:
        return refuse("needs Python 3.10 or later: name one with --python")
    # Only now, since an older Python cannot read them.
    from bench_plugin import other_tree, packages

    other_tree.enter()
    try:
        from bench_workload.server import serve
    except ModuleNotFoundError as error:
        return refuse(packages.advice(error))
    faulthandler.enable()
    serve(Path(path))


if __name__ == "__main__":
    main(*sys.argv[1:])
