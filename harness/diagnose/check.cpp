#include "harness/diagnose/check.hpp"

#include <fmt/core.h>

#include "harness/core/error.hpp"
#include "harness/core/stopwatch.hpp"
#include "harness/core/text.hpp"
#include "harness/diagnose/examiner.hpp"
#include "harness/diagnose/shrink.hpp"

namespace bench {
namespace {

/// From the start of the failing case, so that one which timed out is not tried again and again.
constexpr double kShrinkingBudgetS = 30;

// The smaller the case, the more seldom a race shows. So that the printed command fails too, such a
// case must fail several times in a row, and a case that runs alone is tried again while it is
// quick.
constexpr int kRacesInARow = 3;
constexpr int kMostRoundsAlone = 50;
constexpr double kRoundsAloneS = 1;

class Checking {
 public:
  Checking(const Case& base, const Entrant& entrant, bool sanitize)
      : base_(base), entrant_(entrant), sanitize_(sanitize), examiner_(entrant, sanitize) {}

  CheckResult run(const TrialPlan& plan, const std::function<void(const std::string&)>& show) {
    const std::vector<Case> trials = trials_of(base_, *entrant_.implementation, plan);
    CheckResult result{.workload = base_.workload->info().name,
                       .impl = entrant_.implementation->name,
                       .cases = std::ssize(trials)};
    std::string why_unsupported = "the workload refuses every case at these parameters";
    for (const Case& trial : trials) {
      show(fmt::format("case {} of {}", &trial - trials.data() + 1, trials.size()));
      const Stopwatch watch;
      const bool is_selected = plan.selected && &trial == trials.data();
      const std::optional<Finding> finding =
          is_selected ? examine_repeatedly(examiner_, trial, plan.awkward ? 1 : kMostRoundsAlone)
                      : examine_unless_refused(trial);
      if (!finding) {
        --result.cases;
      } else if (finding->status == Status::ok) {
        ++result.passed;
        if (is_selected) result.warnings = finding->blind_spots;  // It is the first case.
        if (!finding->changes.empty() && !result.unsteady) {
          result.warnings.push_back("its outputs are right, but change " + finding->changes);
          result.unsteady = example_of(trial);
        }
      } else if (finding->status == Status::unsupported) {
        if (result.unsupported++ == 0) why_unsupported = finding->message;
      } else {
        result.status = finding->status;
        result.message = finding->message;
        if (!is_failure(result.status)) return result;
        show("shrinking a failure");
        const int in_a_row = finding->changes.empty() ? 1 : kRacesInARow;
        if (plan.awkward) {
          const Case smallest = shrunk(trial, in_a_row, watch, result);
          give_example(result, {&smallest, &trial});
        } else if (&trial != trials.data()) {
          give_example(result, {&trial});
        } else {
          result.failure = example_of(trial);
        }
        if (const std::string& values = trial.request.values; !values.empty()) {
          result.message = "on " + values + " values: " + result.message;
        }
        return result;
      }
    }
    conclude(result, why_unsupported);
    return result;
  }

 private:
  static Finding examine_repeatedly(Examiner& examiner, const Case& which, int rounds) {
    const Stopwatch watch;
    Finding finding = examiner.examine(which);
    while (finding.status == Status::ok && --rounds > 0 && watch.seconds() < kRoundsAloneS) {
      Finding again = examiner.examine(which);
      if (again.status != Status::ok || finding.changes.empty()) finding = std::move(again);
    }
    return finding;
  }

  std::optional<Finding> examine_unless_refused(const Case& which) {
    try {
      return examiner_.examine(which);
    } catch (const UsageError&) {
      return std::nullopt;
    }
  }

  /// Keeps `result.message` true of the case that it returns.
  Case shrunk(Case smallest, int in_a_row, const Stopwatch& watch, CheckResult& result) {
    Case base = base_;
    base.request.values = smallest.request.values;
    const auto fails = [&](const Params& params) {
      const std::optional<Case> candidate = case_with(base, params, smallest.request.precision);
      if (!candidate) return false;
      std::optional<Finding> finding;
      for (int time = 0; time < in_a_row; ++time) {
        if (watch.seconds() > kShrinkingBudgetS) return false;
        finding = examine_unless_refused(*candidate);
        if (!finding || finding->status != result.status) return false;
      }
      smallest = *candidate;
      result.message = finding->message;
      return true;
    };
    shrink(base_.workload->info().params, base_.request.params, smallest.request.params, fails);
    return smallest;
  }

  /// The first of these that also fails as its printed command would run it: in a new process.
  void give_example(CheckResult& result, std::initializer_list<const Case*> failing) const {
    for (const Case* which : failing) {
      Examiner fresh(entrant_, sanitize_);
      const Finding alone = examine_repeatedly(fresh, *which, kMostRoundsAlone);
      result.failure = example_of(*which);
      if (alone.status != result.status) continue;
      if (which != *failing.begin()) result.message = alone.message;
      return;
    }
    result.message += ". That case passes alone, so this is rare, or comes of the cases before it";
    result.failure->command.clear();
  }

  void conclude(CheckResult& result, const std::string& why_unsupported) {
    if (const Outcome last = examiner_.finish(); last.status != Status::ok) {
      result.status = last.status;
      result.message = last.message;
    } else if (result.passed == 0) {
      result.status = Status::unsupported;
      result.message = why_unsupported;
    } else if (result.unsupported > 0) {
      result.warnings.insert(
          result.warnings.begin(),
          fmt::format("does not support {} of the cases: {}", result.unsupported, why_unsupported));
    }
  }

  Example example_of(const Case& which) const {
    std::vector<std::string> words = words_to_repeat(which, entrant_);
    words.insert(words.begin(), {"bench", "check"});
    if (sanitize_) words.emplace_back("--sanitize");
    words.emplace_back("--alone");
    return {which.request.precision, which.request.params, shell_line(words)};
  }

  const Case& base_;
  const Entrant& entrant_;
  bool sanitize_;
  Examiner examiner_;
};

}  // namespace

CheckResult check(const Case& base, const Entrant& entrant, const TrialPlan& plan, bool sanitize,
                  const std::function<void(const std::string&)>& show) {
  return Checking(base, entrant, sanitize).run(plan, show);
}

}  // namespace bench
