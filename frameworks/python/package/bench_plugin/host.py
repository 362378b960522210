"""Presents a Python plug-in to the worker library as a C one."""

import ctypes
import math
from collections.abc import Callable, Mapping
from typing import Any

import bench_plugin
from bench_plugin import Arrays, Params, abi, libraries, memory, packages
from bench_plugin.arguments import Run, as_run
from bench_plugin.dense import Dense, dense
from bench_plugin.source import Source, describe

memmove_keeping_gil = ctypes.PYFUNCTYPE(
    ctypes.c_void_p, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t
)(("memmove", ctypes.CDLL(None)))


class Case:
    """A plug-in that is set up for one problem, whose arrays stay where they are."""

    def __init__(self, library: ctypes.CDLL, call: abi.Call, on_gpu: bool, knobs: Params) -> None:
        self.library, self.call, self.on_gpu = library, call, on_gpu
        self.threads: int = call.threads
        self.max_launch_ms: float = call.max_launch_ms
        self.stream = 0
        self.params = {p.name.decode(): p.value for p in call.params[: call.param_count]}
        # A search that keeps its worker sends each variant's knobs among the parameters.
        self.params |= {name: value for name, value in knobs.items() if name not in self.params}
        self.output_tensors = call.output_tensors()
        tensors = call.input_tensors() | self.output_tensors
        self.shapes = {name: tensor.shape for name, tensor in tensors.items()}
        self.dtypes = {name: tensor.dtype for name, tensor in tensors.items()}
        self.current_stream = libraries.CurrentStream()
        self.inputs: Arrays = {}
        self.outputs: Arrays = {}
        self.returned: dict[str, Dense] = {}
        self.done_with = abi.done_with_function(library)
        # The addresses of bench's own arrays, which are known from the first call.
        self.input_spans: list[range] = []
        self.output_spans: list[range] = []

    def run(self, function: Run) -> None:
        if not self.outputs:
            self.inputs = self._wrap(self.call.input_tensors())
            self.outputs = self._wrap(self.output_tensors)
            self.stream = self.call.stream or 0
            self.input_spans = [span_of(t) for t in self.call.input_tensors().values()]
            self.output_spans = [span_of(t) for t in self.output_tensors.values()]
        if self.on_gpu:
            self.current_stream.use(self.stream)
        outputs = self.outputs.copy()
        result = function(self.inputs.copy(), outputs, self.params.copy())
        if result is not None:
            if not isinstance(result, Mapping):
                raise TypeError(f"run returned a {type(result).__name__}, not {{name: array}}")
            outputs.update(result)
        for name, array in outputs.items():
            if array is not self.outputs.get(name):
                self._keep(name, array)

    def collect(self) -> None:
        returned, self.returned = self.returned, {}
        for name, array in returned.items():
            self._copy_out(name, array, wait=True)
        for name, array in returned.items():
            if array.is_writable and not any(array.address in it for it in self.output_spans):
                self.done_with(array.address, math.prod(array.shape), self.output_tensors[name])

    def set_path(self, path: str) -> None:
        self.call.set_path(ctypes.addressof(self.call), abi.encode(path))

    def publish(self, name: str, array: Any) -> None:
        if not self.call.publish:
            return
        packed = dense(array, None, self.on_gpu, self.stream)
        if packed.dtype not in abi.TYPE_CODES:
            raise TypeError(f"'{name}' holds {packed.dtype}; publish integers or floats")
        code, bits = abi.TYPE_CODES[packed.dtype]
        tensor = abi.Tensor(
            data=packed.address,
            ndim=len(packed.shape),
            code=code,
            bits=bits,
            lanes=1,
            extents=(ctypes.c_int64 * len(packed.shape))(*packed.shape),
        )
        self.call.publish(ctypes.addressof(self.call), abi.encode(name), tensor)

    def _wrap(self, tensors: dict[str, abi.Tensor]) -> Arrays:
        if self.on_gpu:
            return {
                name: memory.GpuArray(self.library, self.call, t) for name, t in tensors.items()
            }
        return {name: memory.numpy_array(t) for name, t in tensors.items()}

    def _keep(self, name: str, array: object) -> None:
        """Converting and packing are part of the work, so they happen here, on the clock."""
        if name not in self.outputs:
            raise ValueError(f"run returned '{name}'; the outputs are {', '.join(self.outputs)}")
        packed = dense(array, self.dtypes[name], self.on_gpu, self.stream)
        if packed.shape != self.shapes[name] and not self._is_filled_part(name, packed.shape):
            raise ValueError(
                f"run returned '{name}' of shape {packed.shape}, not {self.shapes[name]}"
            )
        if any(packed.address in span for span in self.input_spans):
            self._copy_out(name, packed, wait=False)  # A view of an input has yet to be written.
        else:
            self.returned[name] = packed

    def _is_filled_part(self, name: str, shape: tuple[int, ...]) -> bool:
        """Where another output can be its length, an array may lack rows. They stay unwritten."""
        whole = self.shapes[name]
        has_counter = any(
            "int" in self.dtypes[other] and math.prod(self.shapes[other]) == 1
            for other in self.outputs
        )
        return has_counter and len(shape) == len(whole) and shape[1:] == whole[1:] and shape < whole

    def _copy_out(self, name: str, array: Dense, *, wait: bool) -> None:
        target = self.output_tensors[name]
        size = math.prod(array.shape) * target.bits // 8
        if not self.on_gpu:
            memmove_keeping_gil(target.data, array.address, size)
        elif size and self.library.bench_copy_on_gpu(
            self.call, target.data, array.address, size, wait
        ):
            raise RuntimeError(f"the GPU could not copy the returned array '{name}'")


def span_of(tensor: abi.Tensor) -> range:
    return range(tensor.data or 0, (tensor.data or 0) + tensor.nbytes)


class Host:
    def __init__(self, library: ctypes.CDLL, source: Source, device: str, knobs: Params) -> None:
        self.library, self.source, self.device, self.knobs = library, source, device, knobs
        self.case: Case
        self.function: Run

    def serve(self, workload: str, facts: dict[str, str]) -> int:
        plugin = abi.Plugin(
            version=abi.VERSION,
            workload=abi.encode(workload),
            device=abi.encode(self.device),
            run=entry(lambda _: self.case.run(self.function)),
            setup=entry(self._setup),
            teardown=abi.Teardown(self._teardown),
        )
        collect = entry(lambda _: self.case.collect())
        words = [abi.encode(word) for fact in facts.items() for word in fact]
        # While we keep the GIL, a Python thread cannot work between calls, off the clock. On a GPU
        # the device may be waiting for a Python callback, so there we must let go.
        serve = abi.serve_function(self.library, keep_gil=self.device == "cpu")
        importer = entry(self._import)
        return serve(plugin, collect, importer, (ctypes.c_char_p * (len(words) + 1))(*words))

    def _import(self, call: abi.Call) -> None:
        """Ahead of `_setup`, so that the libraries' memory is not counted as the kernel's."""
        self.case = bench_plugin._case = Case(self.library, call, self.device == "cuda", self.knobs)
        if self.device == "cpu":
            for dtype in self.case.dtypes.values():
                memory.numpy_type(dtype)
        self.function = self.source.function
        if import_libraries := getattr(self.source.module, "_import_libraries", None):
            import_libraries()

    def _setup(self, call: abi.Call) -> None:
        self.case = bench_plugin._case = Case(self.library, call, self.device == "cuda", self.knobs)
        if self.source.kernel is not None:
            names = [*self.case.shapes, *self.case.params]
            self.function = as_run(self.function, names, list(self.case.output_tensors))
        if setup := getattr(self.source.module, "setup", None):
            setup(self.case.shapes.copy(), self.case.params.copy())

    def _teardown(self, _state: int) -> None:
        self.case.returned.clear()
        if self.device == "cuda":
            libraries.release_gpu_memory()


def entry(step: Callable[[abi.Call], int | None]) -> Any:
    """A C function that turns the exceptions of `step` into a status."""

    def guarded(_state: int, pointer: Any) -> int:
        call = pointer.contents
        try:
            return step(call) or abi.OK
        except BaseException as error:
            status, reason = outcome_of(error)
        call.explain(ctypes.addressof(call), abi.encode(reason))
        return status

    return abi.Entry(guarded)


def outcome_of(error: BaseException) -> tuple[int, str]:
    if isinstance(error, bench_plugin.Unsupported):
        return abi.UNSUPPORTED, str(error)
    if isinstance(error, bench_plugin.Unavailable):
        return abi.UNAVAILABLE, str(error)
    if isinstance(error, ModuleNotFoundError):
        return abi.UNAVAILABLE, packages.advice(error)
    if isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError":
        return abi.UNSUPPORTED, f"ran out of memory: {error}"
    return abi.FAILED, describe(error)
