// What package/bench_plugin/abi.py calls through ctypes.
#include <memory>
#include <nlohmann/json.hpp>

#include "frameworks/plugin/adapter.hpp"
#include "frameworks/plugin/gpu.hpp"
#include "harness/core/error.hpp"
#include "harness/worker/serve.hpp"

namespace {

struct ExportedTensor {
  DLManagedTensor managed;
  bench::Shape shape;
  /// Set if the elements are a copy.
  std::shared_ptr<void> memory;
};

bool has_returned_arrays = false;
/// Set only during the call that the request below makes.
bench::Device* poisoner = nullptr;

const bench::RequestHandler kPoisonReturned(
    "poison_returned", [](bench::Session& session, const nlohmann::ordered_json& /*request*/) {
      if (has_returned_arrays) {
        poisoner = &session.device();
        session.call(bench::ClockMode::plain);
        poisoner = nullptr;
      }
      return nlohmann::ordered_json{{"poisoned", has_returned_arrays}};
    });

}  // namespace

extern "C" {

/// `facts` alternates names and values, and ends with null.
int bench_serve(const BenchPlugin* plugin, bench::CollectFunction collect,
                decltype(BenchPlugin::setup) import_modules, const char* const* facts) {
  return bench::serve([&] {
    bench::Implementation implementation = bench::adapt(*plugin, collect);
    BenchPlugin importer = *plugin;
    importer.setup = import_modules;
    importer.teardown = nullptr;
    implementation.load_libraries = bench::adapt(importer).setup;
    for (; *facts != nullptr; facts += 2) implementation.build.set(facts[0], facts[1]);
    return implementation;
  });
}

/// Gives `tensor` the type of that number, and returns NumPy's name for it. Null past the last.
const char* bench_describe_type(int number, DLTensor* tensor) {
  if (number >= std::ssize(bench::kTypes)) return nullptr;
  tensor->dtype = bench::dlpack_type(static_cast<bench::DType>(number));
  return bench::kTypes.at(number).numpy_name.data();
}

/// Tells the driver why there is nothing to serve.
int bench_refuse(BenchStatus status, const char* reason) {
  return bench::serve([&]() -> bench::Implementation {
    if (status == BENCH_UNAVAILABLE) throw bench::Unavailable(reason);
    throw bench::UsageError(reason);
  });
}

BenchStatus bench_copy_on_gpu(const BenchCall* call, void* target, const void* source,
                              std::int64_t bytes, bool wait) {
  try {
    bench::gpu::copy(target, source, bytes, call->stream);
    if (wait) bench::gpu::wait_for_device();
    return BENCH_OK;
  } catch (const std::exception& error) {
    call->explain(call, error.what());
    return BENCH_FAILED;
  }
}

/// Says that `count` returned values have been copied to `output`, and may be overwritten.
void bench_done_with(void* returned, std::int64_t count, const DLTensor* output) {
  has_returned_arrays = true;
  if (poisoner == nullptr) return;
  for (const bench::TypeInfo& type : bench::kTypes) {
    if (type.dlpack_code != output->dtype.code || type.bits != output->dtype.bits) continue;
    poisoner->fill(returned, type.poison, count * type.bits / 8);
  }
  if (!poisoner->is_host()) bench::gpu::wait_for_device();
}

/// Its deleter is native, since a consumer may call it while the interpreter shuts down.
/// Null if a copy was asked for, and could not be made.
DLManagedTensor* bench_export_tensor(const BenchCall* call, const DLTensor* tensor, bool copy) {
  std::shared_ptr<void> memory;
  try {
    const std::int64_t bytes = bench_size(tensor) * tensor->dtype.bits / 8;
    if (copy) memory = bench::gpu::clone(tensor->data, bytes, call->stream);
  } catch (const std::exception&) {
    return nullptr;
  }
  auto* const exported = new ExportedTensor{
      {.dl_tensor = *tensor}, {tensor->shape, tensor->shape + tensor->ndim}, memory};
  if (copy) exported->managed.dl_tensor.data = memory.get();
  exported->managed.dl_tensor.shape = exported->shape.data();
  exported->managed.manager_ctx = exported;
  exported->managed.deleter = [](DLManagedTensor* self) {
    delete static_cast<ExportedTensor*>(self->manager_ctx);
  };
  return &exported->managed;
}

}  // extern "C"
