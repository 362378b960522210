// What package/bench_plugin/abi.py calls through ctypes.
#include <memory>

#include "frameworks/plugin/adapter.hpp"
#include "frameworks/plugin/gpu.hpp"
#include "harness/core/error.hpp"
#include "harness/worker/serve.hpp"

namespace {

struct ExportedTensor {
  DLManagedTensor managed;
  bench::Shape shape;
};

}  // namespace

extern "C" {

/// `facts` alternates names and values, and ends with null.
int bench_serve(const BenchPlugin* plugin, bench::CollectFunction collect,
                const char* const* facts) {
  return bench::serve([&] {
    bench::Implementation implementation = bench::adapt(*plugin, collect);
    for (; *facts != nullptr; facts += 2) implementation.build.set(facts[0], facts[1]);
    return implementation;
  });
}

/// Tells the driver why there is nothing to serve.
int bench_refuse(BenchStatus status, const char* reason) {
  return bench::serve([&]() -> bench::Implementation {
    if (status == BENCH_UNAVAILABLE) throw bench::Unavailable(reason);
    throw bench::UsageError(reason);
  });
}

BenchStatus bench_copy_on_gpu(const BenchCall* call, void* target, const void* source,
                              std::int64_t bytes) {
  try {
    bench::gpu::copy(target, source, bytes, call->stream);
    return BENCH_OK;
  } catch (const std::exception& error) {
    call->explain(call, error.what());
    return BENCH_FAILED;
  }
}

/// Its deleter is native, since a consumer may call it while the interpreter shuts down.
DLManagedTensor* bench_export_tensor(const DLTensor* tensor) {
  auto* const exported =
      new ExportedTensor{{.dl_tensor = *tensor}, {tensor->shape, tensor->shape + tensor->ndim}};
  exported->managed.dl_tensor.shape = exported->shape.data();
  exported->managed.manager_ctx = exported;
  exported->managed.deleter = [](DLManagedTensor* self) {
    delete static_cast<ExportedTensor*>(self->manager_ctx);
  };
  return &exported->managed;
}

}  // extern "C"
