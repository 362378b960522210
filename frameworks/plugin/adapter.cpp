#include "frameworks/plugin/adapter.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include "frameworks/plugin/gpu.hpp"
#include "harness/core/error.hpp"

namespace bench {
namespace {

ArrayView view_of(const DLTensor& tensor) {
  const auto refuse = [](const std::string& fault) {
    return std::runtime_error("published an array " + fault);
  };
  const auto type = std::ranges::find_if(kTypes, [&](const TypeInfo& known) {
    return known.dlpack_code == tensor.dtype.code && known.bits == tensor.dtype.bits;
  });
  if (type == kTypes.end() || tensor.dtype.lanes != 1) throw refuse("of an unknown type");
  const Shape shape(tensor.shape, tensor.shape + tensor.ndim);
  std::int64_t dense_stride = 1;
  for (int axis = tensor.ndim - 1; axis >= 0; --axis) {
    if (shape[axis] < 0) throw refuse("of shape " + shape_text(shape));
    if (tensor.strides != nullptr && shape[axis] > 1 && tensor.strides[axis] != dense_stride) {
      throw refuse("that is not row-major and dense");
    }
    dense_stride *= shape[axis];
  }
  return {{parse_dtype(type->name), shape},
          static_cast<std::byte*>(tensor.data) + tensor.byte_offset};
}

class PluginKernel final : public Kernel {
 public:
  PluginKernel(const BenchPlugin& plugin, CollectFunction collector, Problem problem)
      : plugin_(plugin), collect_(collector), problem_(std::move(problem)) {
    const bool on_gpu = std::string_view(plugin.device) == "cuda";
    const DLDevice device = on_gpu ? DLDevice{kDLCUDA, gpu::current_device()} : DLDevice{kDLCPU, 0};
    inputs_ = describe(problem_.inputs, device);
    outputs_ = describe(problem_.outputs, device);
    describe_params();
    call_ = {.inputs = inputs_.data(),
             .outputs = outputs_.data(),
             .params = params_.data(),
             .input_count = static_cast<std::int32_t>(inputs_.size()),
             .output_count = static_cast<std::int32_t>(outputs_.size()),
             .param_count = static_cast<std::int32_t>(params_.size()),
             .threads = problem_.threads,
             .max_launch_ms = problem_.max_launch_ms,
             .explain = explain,
             .context = this,
             .set_path = set_path};
    if (plugin.setup != nullptr) require_ok(plugin.setup(&state_, &call_));
    if (on_gpu) gpu::wait_for_device();  // Set-up has no stream of ours to be ordered by.
  }
  PluginKernel(const PluginKernel&) = delete;
  PluginKernel& operator=(const PluginKernel&) = delete;

  ~PluginKernel() override {
    if (plugin_.setup != nullptr && plugin_.teardown != nullptr) plugin_.teardown(state_);
  }

  void run(const Call& call) override {
    point_at(call.inputs, inputs_);
    point_at(call.outputs, outputs_);
    call_.stream = call.stream;
    call_.publish = call.publish ? publish : nullptr;
    running_ = &call;
    require_ok(plugin_.run(state_, &call_));
  }

  void collect(const Call& /*call*/) override {
    if (collect_ != nullptr) require_ok(collect_(state_, &call_));
  }

  std::string path() const override { return path_; }

 private:
  static std::vector<BenchArray> describe(ArraySpecs& specs, DLDevice device) {
    std::vector<BenchArray> arrays;
    for (auto& [name, spec] : specs) {
      arrays.push_back({name.c_str(),
                        {.device = device,
                         .ndim = static_cast<int>(spec.shape.size()),
                         .dtype = dlpack_type(spec.dtype),
                         .shape = spec.shape.data()}});
    }
    return arrays;
  }

  void describe_params() {
    const Params& params = problem_.params;
    param_texts_.reserve(params.size());  // So that pointers into it stay valid.
    for (const auto& [name, value] : params) {
      BenchParam param{.name = name.c_str(),
                       .kind = BENCH_TEXT,
                       .text = param_texts_.emplace_back(to_string(value)).c_str()};
      if (const auto* const integer = std::get_if<std::int64_t>(&value)) {
        param.kind = BENCH_INTEGER;
        param.integer = *integer;
      } else if (const auto* const boolean = std::get_if<bool>(&value)) {
        param.kind = BENCH_BOOLEAN;
        param.integer = *boolean ? 1 : 0;
      } else if (std::holds_alternative<double>(value)) {
        param.kind = BENCH_REAL;
      }
      if (param.kind != BENCH_TEXT) param.real = params.real(name);
      params_.push_back(param);
    }
  }

  static void point_at(const ArrayViews& views, std::vector<BenchArray>& arrays) {
    for (BenchArray& array : arrays) array.tensor.data = views.at(array.name).data;
  }

  static PluginKernel& owner(const BenchCall* call) {
    return *static_cast<PluginKernel*>(call->context);
  }

  static void explain(const BenchCall* call, const char* reason) { owner(call).reason_ = reason; }

  static void set_path(const BenchCall* call, const char* path) {
    owner(call).path_ = path != nullptr ? path : "";
  }

  static void publish(const BenchCall* call, const char* name, const DLTensor* tensor) {
    try {
      owner(call).running_->publish(name, view_of(*tensor));
    } catch (...) {  // It cannot pass through the plug-in's C frames.
      owner(call).pending_ = std::current_exception();
    }
  }

  void require_ok(BenchStatus status) {
    if (pending_) std::rethrow_exception(std::exchange(pending_, nullptr));
    if (status == BENCH_OK) return;
    std::string reason = std::exchange(reason_, "");
    if (reason.empty()) reason = "the plug-in returned status " + std::to_string(status);
    if (status == BENCH_UNSUPPORTED) throw Unsupported(reason);
    if (status == BENCH_UNAVAILABLE) throw Unavailable(reason);
    throw std::runtime_error(reason);
  }

  BenchPlugin plugin_;
  CollectFunction collect_;
  Problem problem_;
  std::vector<BenchArray> inputs_;
  std::vector<BenchArray> outputs_;
  std::vector<std::string> param_texts_;
  std::vector<BenchParam> params_;
  BenchCall call_{};
  void* state_ = nullptr;
  const Call* running_ = nullptr;
  std::string reason_;
  std::string path_;
  std::exception_ptr pending_;
};

}  // namespace

DLDataType dlpack_type(DType dtype) {
  return {info_of(dtype).dlpack_code, static_cast<std::uint8_t>(info_of(dtype).bits), 1};
}

Implementation adapt(const BenchPlugin& plugin, CollectFunction collect) {
  if (plugin.version != BENCH_PLUGIN_VERSION) {
    throw UsageError("it is for version " + std::to_string(plugin.version) +
                     " of the plug-in interface, and this bench has version " +
                     std::to_string(BENCH_PLUGIN_VERSION) +
                     "; rebuild it with this bench's header");
  }
  if (plugin.workload == nullptr) throw UsageError("its BenchPlugin names no workload");
  if (plugin.run == nullptr) throw UsageError("its BenchPlugin has no run function");
  const std::string device = plugin.device != nullptr ? plugin.device : "";
  if (device != "cpu" && device != "cuda") throw unknown_name("device", device, {"cpu", "cuda"});
  return {.workload = plugin.workload,
          .name = "plug-in",
          .device = device,
          .setup =
              [plugin, collect](const Problem& problem) {
                return std::make_unique<PluginKernel>(plugin, collect, problem);
              },
          .origin = Implementation::Origin::plugin};
}

}  // namespace bench
