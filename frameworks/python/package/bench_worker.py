"""Makes this interpreter a worker.

Usage: bench_worker.py LIBRARY PLUGIN [--check-imports] [--kernel NAME] [--knobs JSON]
"""

import ctypes
import faulthandler
import json
import sys
from pathlib import Path

OLDEST_PYTHON = (3, 10)
UNAVAILABLE = 3


def main(library_file: str, plugin_file: str, *options: str) -> int:
    if sys.version_info[:2] < OLDEST_PYTHON:
        reason = "needs Python 3.10 or later: name one with --python"
        return ctypes.CDLL(library_file).bench_refuse(UNAVAILABLE, reason.encode())
    # Only now, since an older Python cannot read them.
    from bench_plugin import abi, other_tree, packages
    from bench_plugin.host import Host
    from bench_plugin.source import LoadError, Source

    faulthandler.enable()
    other_tree.enter()
    library = abi.load(library_file)
    try:
        kernel = options[options.index("--kernel") + 1] if "--kernel" in options else None
        source = Source(Path(plugin_file), kernel)
        imports = source.imports()
        if "--check-imports" in options:
            packages.require(imports)
        workload, device = source.declaration()
    except LoadError as error:
        return library.bench_refuse(abi.FAILED, abi.encode(str(error)))
    except ModuleNotFoundError as error:
        return library.bench_refuse(UNAVAILABLE, abi.encode(packages.advice(error)))
    facts = packages.versions(imports)
    if source.choices:
        facts["kernels"] = "\n".join(source.choices)
    knobs = json.loads(options[options.index("--knobs") + 1]) if "--knobs" in options else {}
    return Host(library, source, device, knobs).serve(workload, facts)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
