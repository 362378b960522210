"""Holds the libraries that a plug-in uses to bench's stream, and takes back their memory."""

import sys
import warnings


class CurrentStream:
    """Makes a stream current in CuPy and PyTorch, as soon as each has been imported."""

    def __init__(self) -> None:
        self._streams: dict[str, object] = {}

    def use(self, handle: int) -> None:
        if "torch" not in self._streams and (torch := sys.modules.get("torch")):
            self._streams["torch"] = torch.cuda.is_available() and torch.cuda.ExternalStream(handle)
            if self._streams["torch"] is not False:
                torch.cuda.set_stream(self._streams["torch"])
        if "cupy" not in self._streams and (cupy := sys.modules.get("cupy")):
            with warnings.catch_warnings():  # Its successor exists only from CuPy 14.
                warnings.simplefilter("ignore", DeprecationWarning)
                self._streams["cupy"] = cupy.cuda.ExternalStream(handle).use()


def release_gpu_memory() -> None:
    """Their pools would keep it from the other implementations while this worker is idle."""
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()
    if cupy := sys.modules.get("cupy"):
        cupy.get_default_memory_pool().free_all_blocks()
