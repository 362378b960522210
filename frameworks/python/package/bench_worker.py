"""Makes this interpreter a worker. Usage: bench_worker.py LIBRARY PLUGIN [--check-imports]"""

import faulthandler
import sys
from pathlib import Path

from bench_plugin import abi, packages
from bench_plugin.host import Host
from bench_plugin.source import LoadError, Source


def main(library_file: str, plugin_file: str, *options: str) -> int:
    faulthandler.enable()
    library = abi.load(library_file)
    try:
        source = Source(Path(plugin_file))
        if "--check-imports" in options:
            packages.require(source.imports())
        workload, device = source.declaration()
    except LoadError as error:
        return library.bench_refuse(abi.FAILED, abi.encode(str(error)))
    except ModuleNotFoundError as error:
        return library.bench_refuse(abi.UNAVAILABLE, abi.encode(packages.advice(error)))
    return Host(library, source, device).serve(workload, packages.versions(source.imports()))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
