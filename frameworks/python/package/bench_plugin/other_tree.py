"""Makes a worker of the gate's baseline import its own tree's modules, and never the candidate's.

An editable install or an absolute path would otherwise give both sides the same code.
"""

import importlib.util
import json
import os
import sys
import sysconfig
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from urllib.parse import unquote, urlparse


class OtherTree:
    """A finder that asks the others, and moves what they find."""

    def __init__(self, candidate: Path, baseline: Path, is_whole: bool) -> None:
        self.candidate, self.baseline, self.is_whole = candidate, baseline, is_whole
        kinds = ("stdlib", "platstdlib", "purelib", "platlib")
        # Python, its packages, bench and the baseline may all lie in the candidate's tree.
        others = [*map(sysconfig.get_path, kinds), str(Path(__file__).parents[1]), str(baseline)]
        resolved = [Path(folder).resolve() for folder in others]
        self.exempt = [folder for folder in resolved if not candidate.is_relative_to(folder)]
        self.copies = self._installed_copies() if is_whole else set()

    def counterpart(self, text: str) -> str:
        if "site-packages" in text:
            return text
        path = Path(text).resolve()
        if not path.is_relative_to(self.candidate) or any(map(path.is_relative_to, self.exempt)):
            return text
        theirs = self.baseline / path.relative_to(self.candidate)
        return str(theirs) if self.is_whole or theirs.exists() else text

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        finders = (one for one in sys.meta_path if one is not self and hasattr(one, "find_spec"))
        spec = next(filter(None, (one.find_spec(name, path, target) for one in finders)), None)
        if spec is None:
            return None
        folders = list(spec.submodule_search_locations or [])
        their_folders = [self.counterpart(folder) for folder in folders]
        if not spec.has_location or spec.origin is None:
            if their_folders != folders:  # A namespace package.
                spec.submodule_search_locations = their_folders
            return spec
        if spec.origin in self.copies:
            raise ImportError(
                f"{name} is an installed copy of this project, which both sides would share; "
                "install it with `pip install -e`, or put its folder on PYTHONPATH"
            )
        theirs = self.counterpart(spec.origin)
        if theirs == spec.origin:
            return spec
        if not os.path.exists(theirs):
            raise ImportError(f"only the candidate has {spec.origin}; make it with --build")
        return importlib.util.spec_from_file_location(
            name, theirs, submodule_search_locations=their_folders or None
        )

    def _installed_copies(self) -> set[str]:
        """The files that `pip install .` has copied out of either tree."""
        files: set[str] = set()
        for folder in map(Path, sys.path):
            for note in folder.glob("*.dist-info/direct_url.json"):
                origin = json.loads(note.read_text())
                source = Path(unquote(urlparse(origin["url"]).path))
                is_ours = any(map(source.is_relative_to, (self.candidate, self.baseline)))
                is_shared = not folder.is_relative_to(self.baseline)
                if is_ours and is_shared and not origin.get("dir_info", {}).get("editable"):
                    lines = note.with_name("RECORD").read_text().splitlines()
                    files |= {str(folder / line.split(",")[0]) for line in lines}
        return files


def enter() -> None:
    """Does nothing in any other worker."""
    if "BENCH_BASELINE_TREE" not in os.environ:
        return
    tree = OtherTree(
        Path(os.environ["BENCH_CANDIDATE_TREE"]),
        Path(os.environ["BENCH_BASELINE_TREE"]),
        bool(os.environ["BENCH_BASELINE_IS_WHOLE"]),
    )
    sys.path[:] = map(tree.counterpart, sys.path)
    sys.meta_path.insert(0, tree)
