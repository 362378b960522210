// A thin C++17 layer over plugin.h, for C++ and CUDA:
//
//   void run(const bench::plugin::Call& call) {
//     const float* x = call.input<float>("x");
//     float* y = call.output<float>("y");
//     for (std::int64_t i = 0, n = call.size("y"); i < n; ++i) y[i] = 2 * x[i];
//   }
//   BENCH_PLUGIN("twice", "cpu", run)
#pragma once

#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

// A knob is a macro, and may have the name of our templates' parameter.
#pragma push_macro("T")
#undef T

#include "plugin.h"
#include "types.hpp"

struct CUstream_st;

namespace bench::plugin {

/// Throw this for types, shapes or parameters that the kernel does not take. Any other exception
/// is reported as a crash.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// All that set-up may know: shapes and parameters, never data.
class Problem {
 public:
  explicit Problem(const BenchCall* call) : call_(call) {}

  std::int64_t integer(const char* name) const {
    if (param(name).kind != BENCH_INTEGER) fail(name, "is not an integer");
    return param(name).integer;
  }
  double real(const char* name) const {
    if (param(name).kind == BENCH_TEXT) fail(name, "is not a number");
    return param(name).real;
  }
  bool boolean(const char* name) const {
    if (param(name).kind != BENCH_BOOLEAN) fail(name, "is not true or false");
    return param(name).integer != 0;
  }
  std::string_view text(const char* name) const { return param(name).text; }

  /// These take the name of an input or an output.
  bool has(const char* name) const { return bench_array(call_, name) != nullptr; }
  std::int64_t size(const char* name) const { return bench_size(&tensor(name)); }
  std::int64_t extent(const char* name, int axis) const {
    if (axis < 0 || axis >= tensor(name).ndim) fail(name, "has no such axis");
    return tensor(name).shape[axis];
  }
  template <class T>
  bool holds(const char* name) const {
    const DLDataType type = tensor(name).dtype;
    // A mask of zeros and ones may also be declared as u8.
    const bool is_mask = data_type<T>().code == BENCH_BOOL && type.code == BENCH_UINT;
    return (type.code == data_type<T>().code || is_mask) && type.bits == data_type<T>().bits;
  }
  const DLTensor& tensor(const char* name) const {
    if (!has(name)) fail(name, "is not an array of this workload");
    return *bench_array(call_, name);
  }

  int threads() const { return call_->threads; }
  double max_launch_ms() const { return call_->max_launch_ms; }

  /// Names the algorithm that was chosen. It is stored and shown with the result.
  void set_path(const char* path) const { call_->set_path(call_, path); }

 protected:
  const BenchCall* call_;

 private:
  [[noreturn]] static void fail(const char* name, const char* fault) {
    throw std::invalid_argument("'" + std::string(name) + "' " + fault);
  }
  const BenchParam& param(const char* name) const {
    const BenchParam* found = bench_param(call_, name);
    if (found == nullptr) fail(name, "is not a parameter of this case");
    return *found;
  }
};

class Call : public Problem {
 public:
  using Problem::Problem;

  /// Both throw Unsupported if the array holds another type.
  template <class T>
  const T* input(const char* name) const {
    return output<T>(name);
  }
  template <class T>
  T* output(const char* name) const {
    if (holds<T>(name)) return static_cast<T*>(tensor(name).data);
    throw Unsupported("takes '" + std::string(name) + "' as " + type_name(data_type<T>()) +
                      ", and it is " + type_name(tensor(name).dtype));
  }

  /// The cudaStream_t that is timed. All work goes on it.
  CUstream_st* stream() const { return static_cast<CUstream_st*>(call_->stream); }

  /// Shows `bench diff` an intermediate array on the plug-in's device. Free at other times.
  template <class T>
  void publish(const char* name, const T* data, std::initializer_list<std::int64_t> shape) const {
    if (call_->publish == nullptr) return;
    DLTensor array{};
    array.data = const_cast<T*>(data);
    array.device = call_->outputs[0].tensor.device;
    array.ndim = static_cast<int>(shape.size());
    array.dtype = data_type<T>();
    array.shape = const_cast<std::int64_t*>(shape.begin());
    call_->publish(call_, name, &array);
  }
};

namespace detail {

/// No exception may cross the C interface.
template <class Body>
BenchStatus guarded(const BenchCall* call, const Body& body) {
  try {
    body();
#ifdef __CUDACC__
    // A plug-in has its own copy of the CUDA runtime, so bench cannot see its failed launches.
    const cudaError_t status = cudaGetLastError();
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
#endif
    return BENCH_OK;
  } catch (const Unsupported& refusal) {
    return bench_unsupported(call, refusal.what());
  } catch (const std::exception& error) {
    call->explain(call, error.what());
    return BENCH_FAILED;
  }
}

template <void (*kRun)(const Call&)>
struct Stateless {
  explicit Stateless(const Problem& /*problem*/) {}
  void run(const Call& call) const { kRun(call); }
};

template <class Kernel>
struct Entries {
  static BenchStatus run(void* state, const BenchCall* call) {
    return guarded(call, [&] { static_cast<Kernel*>(state)->run(Call(call)); });
  }
  static BenchStatus setup(void** state, const BenchCall* call) {
    return guarded(call, [&] { *state = new Kernel(Problem(call)); });
  }
  static void teardown(void* state) { delete static_cast<Kernel*>(state); }
};

template <class Kernel>
constexpr BenchPlugin plugin_of(const char* workload, const char* device) {
  return {BENCH_PLUGIN_VERSION,     workload, device, Entries<Kernel>::run, Entries<Kernel>::setup,
          Entries<Kernel>::teardown};
}

}  // namespace detail

/// An entry of BENCH_KERNELS: a class as for BENCH_PLUGIN_CLASS, or a function as for BENCH_PLUGIN.
template <class Kernel>
constexpr BenchKernel named(const char* name) {
  return {name, detail::plugin_of<Kernel>(nullptr, nullptr)};
}
template <void (*kRun)(const Call&)>
constexpr BenchKernel named(const char* name) {
  return named<detail::Stateless<kRun>>(name);
}

}  // namespace bench::plugin

#pragma pop_macro("T")

/// Exports a class with an untimed constructor from `const Problem&` and a `run(const Call&)`.
#define BENCH_PLUGIN_CLASS(workload, device, ...)                          \
  extern "C" const BenchPlugin* bench_plugin() {                           \
    static const BenchPlugin plugin =                                      \
        ::bench::plugin::detail::plugin_of<__VA_ARGS__>(workload, device); \
    return &plugin;                                                        \
  }

/// Exports a `void run(const Call&)`.
#define BENCH_PLUGIN(workload, device, ...) \
  BENCH_PLUGIN_CLASS(workload, device, ::bench::plugin::detail::Stateless<__VA_ARGS__>)

/// Exports several: BENCH_KERNELS("sum", "cuda", named<plain>("plain"), named<Tiled<8>>("tiled")).
#define BENCH_KERNELS(workload_name, device_name, ...) \
  extern "C" const BenchKernel* bench_kernels() {      \
    using ::bench::plugin::named;                      \
    static BenchKernel bench_list[]{__VA_ARGS__, {}};  \
    for (BenchKernel & bench_entry : bench_list) {     \
      bench_entry.plugin.workload = workload_name;     \
      bench_entry.plugin.device = device_name;         \
    }                                                  \
    return bench_list;                                 \
  }
