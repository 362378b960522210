"""Becomes the plug-in's module, in a child process that imports it to unpickle a function."""

import os
from pathlib import Path

from bench_plugin.source import FILE_VARIABLE, Source

# That takes this module's place in sys.modules.
_ = Source(Path(os.environ[FILE_VARIABLE])).module
