#include "apps/bench/command.hpp"
#include "harness/core/registry.hpp"
#include "harness/worker/serve.hpp"

namespace bench {
namespace {

/// Serves one built-in. A gate of any later release may start it, so its arguments are fixed.
class WorkerCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.text("WORKLOAD", "NAME", workload_, "").required = true;
    options.text("IMPL", "NAME", name_, "").required = true;
  }

  Exit run() override {
    const int code = serve([&] { return registry().implementation(workload_, name_); });
    return code == 0 ? Exit::ok : Exit::failure;
  }

 private:
  std::string workload_;
  std::string name_;
};

const CommandRegistration<WorkerCommand> kWorker("worker", "", {});

}  // namespace
}  // namespace bench
