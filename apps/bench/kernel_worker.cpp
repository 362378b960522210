#include "apps/bench/command.hpp"
#include "frameworks/plugin/bare_kernel.hpp"
#include "harness/config/selection.hpp"
#include "harness/worker/serve.hpp"

namespace bench {
namespace {

/// The worker of a bare CUDA kernel. harness/load writes its arguments.
class KernelWorker final : public Command {
 public:
  void declare(Options& options) override {
    options.text("FATBIN", "FILE", fatbin_, "");
    options.text("--workload", "NAME", launch_.workload, "");
    options.texts("--kernel", "NAME", launch_.kernels, "");
    options.texts("--argument", "FORMULA", launch_.arguments, "");
    options.texts("--grid", "FORMULA", launch_.grid, "");
    options.texts("--block", "FORMULA", launch_.block, "");
    options.text("--shared", "FORMULA", launch_.shared, "");
    options.texts("--where", "FORMULA", launch_.where, "");
    options.add({"--knob", "NAME=VALUE", "",
                 [&](const std::string& text) { add_knob(knobs_, text); }, true});
  }

  Exit run() override {
    const Params knobs = knobs_.at(KnobPoint(knobs_.values.size(), 0));
    return static_cast<Exit>(serve([&] { return bare_kernel(launch_, fatbin_, knobs); }));
  }

 private:
  std::string fatbin_;
  KernelLaunch launch_;
  KnobSpace knobs_;
};

const CommandRegistration<KernelWorker> kKernelWorker("kernel-worker", "", {});

}  // namespace
}  // namespace bench
