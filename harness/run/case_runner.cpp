#include "harness/run/case_runner.hpp"

#include "harness/core/progress.hpp"
#include "harness/data/array_file.hpp"
#include "harness/define/suite_problem.hpp"
#include "harness/measure/measure.hpp"

namespace bench {
namespace {

OutputObserver output_saver(const Case& which, const Entrant& entrant) {
  if (!which.settings.save_outputs) return {};
  return [folder =
              *which.settings.save_outputs / entrant.implementation->name](const Arrays& outputs) {
    for (const auto& [name, array] : outputs) write_npy(folder / (name + ".npy"), array);
  };
}

Result measured(PreparedCase& prepared, const Entrant& entrant) {
  const OutputObserver save = output_saver(prepared.spec(), entrant);
  std::optional<SuiteVerdict> theirs;
  Result result = measure(prepared, entrant, [&](const Arrays& outputs) {
                    if (save) save(outputs);
                    theirs = suite_verdict(prepared.reference(), outputs);
                  }).result;
  if (theirs) theirs->note_in(result);
  return result;
}

}  // namespace

CaseRunner::CaseRunner(const Case& which, const std::string& counter)
    : case_(which), heading_(counter + " " + title_of(which)) {
  // The user's data is refused, and inputs are saved, even if nothing can run.
  if (!which.request.given.empty() || which.settings.save_inputs) attempt([&] { prepared(); });
}

Outcome CaseRunner::prepare_for(const Entrant& entrant) {
  return attempt([&] {
    require_capacity(case_, *entrant.implementation, prepared_.has_value());
    prepared();
  });
}

PreparedCase& CaseRunner::prepared() {
  if (prepared_) return *prepared_;
  const Progress progress(heading_ + ": inputs");
  return prepared_.emplace(case_);
}

Result CaseRunner::run(const Entrant& entrant) {
  if (const Outcome readiness = prepare_for(entrant); readiness.status != Status::ok) {
    Result result = blank_result(case_, entrant);
    result.status = readiness.status;
    result.message = readiness.message;
    return result;
  }
  const Progress progress(heading_ + ": " + entrant.implementation->name);
  return measured(prepared(), entrant);
}

}  // namespace bench
