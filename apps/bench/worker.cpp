#include <iostream>

#include "apps/bench/case_options.hpp"
#include "apps/bench/command.hpp"
#include "harness/core/registry.hpp"
#include "harness/gate/roster.hpp"
#include "harness/worker/serve.hpp"

namespace bench {
namespace {

/// Serves one built-in, or with no names lists them all. The gate of any later release may start
/// it, so its arguments are fixed.
class WorkerCommand final : public Command {
 public:
  void declare(Options& options) override {
    options.text("WORKLOAD", "NAME", workload_, "");
    options.text("IMPL", "NAME", name_, "");
  }

  Exit run() override {
    if (workload_.empty()) {
      CaseOptions().catalog();  // Registers the peers.
      std::cout << roster_text();
      return Exit::ok;
    }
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
