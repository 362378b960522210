#include "apps/bench/command.hpp"
#include "frameworks/plugin/library.hpp"
#include "harness/core/error.hpp"
#include "harness/worker/serve.hpp"

namespace bench {
namespace {

/// The worker of a built plug-in.
class PluginWorker final : public Command {
 public:
  void declare(Options& options) override {
    options.text("LIBRARY", "FILE", library_, "The plug-in");
    options.text("--kernel", "NAME", kernel_, "Which of its kernels");
    options.text("--unavailable", "REASON", reason_, "Stand in for one that could not be built");
  }

  Exit run() override {
    return static_cast<Exit>(serve([&] {
      if (!reason_.empty()) throw Unavailable(reason_);
      Implementation plugin = load_library(library_, kernel_);
      plugin.setup = [this, own = plugin.setup](const Problem& problem) {
        return (problem.binary.empty() ? own
                                       : load_library(problem.binary, kernel_).setup)(problem);
      };
      return plugin;
    }));
  }

 private:
  std::string library_;
  std::string kernel_;
  std::string reason_;
};

const CommandRegistration<PluginWorker> kPluginWorker("plugin-worker", "", {});

}  // namespace
}  // namespace bench
