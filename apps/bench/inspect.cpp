#include "harness/inspect/inspect.hpp"

#include <algorithm>
#include <iostream>

#include "apps/bench/case_options.hpp"
#include "apps/bench/command.hpp"
#include "harness/core/progress.hpp"
#include "reports/inspection.hpp"
#include "reports/terminal.hpp"

namespace bench {
namespace {

class InspectCommand final : public Command {
 public:
  void declare(Options& options) override {
    cases_.declare(options, {"repeat", "budget", "cache", "threshold", "tolerance", "check",
                             "save-inputs", "save-outputs"});
    options.json(json_);
  }

  Exit run() override {
    for (const Case& which : cases_.cases()) inspect_case(which);
    if (json_) std::cout << inspections_json(inspections_);

    const auto is_ok = [](const auto& inspection) {
      return inspection.result.status == Status::ok;
    };
    if (exit_ == Exit::failure || std::ranges::any_of(inspections_, is_ok)) return exit_;
    std::cerr << "bench: nothing could be inspected\n";
    return Exit::could_not_run;
  }

 private:
  void inspect_case(const Case& which) {
    std::optional<PreparedCase> prepared;
    for (const Entrant& entrant : which.entrants) {
      const bool asked = entrant.demand == Entrant::Demand::asked;
      if (!asked && entrant.implementation->device != "cuda") continue;
      inspect::Inspection inspection = [&] {
        const Progress progress(title_of(which) + ": " + entrant.implementation->name);
        return inspect::examine(which, entrant, prepared);
      }();

      const Status status = inspection.result.status;
      if (status == Status::unavailable && entrant.demand == Entrant::Demand::if_available)
        continue;
      if (is_failure(status)) exit_ = worse(exit_, Exit::failure);
      if (status != Status::ok && asked) exit_ = worse(exit_, Exit::could_not_run);
      if (!json_) {
        std::cout << inspection_text(inspection, title_of(which), stdout_takes_colour()) << '\n'
                  << std::flush;
      }
      inspections_.push_back(std::move(inspection));
    }
  }

  CaseOptions cases_;
  bool json_ = false;
  std::vector<inspect::Inspection> inspections_;
  Exit exit_ = Exit::ok;
};

const CommandRegistration<InspectCommand> kInspect(
    "inspect", "What the GPU kernels really do, with warnings",
    {"bench inspect --plugin mine.cu  # needs no GPU",
     "bench inspect knn --impl cuda-fused,torch --preset M",
     "bench inspect cosine --impl cuda --preset M --max-launch-ms 50"});

}  // namespace
}  // namespace bench
