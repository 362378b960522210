#include "harness/gate/comparison.hpp"

#include <fmt/core.h>

#include "harness/analysis/statistics.hpp"
#include "harness/core/error.hpp"
#include "harness/core/stopwatch.hpp"
#include "harness/gate/duel.hpp"
#include "harness/measure/measure.hpp"

namespace bench {
namespace {

/// The case as a check alone.
Case untimed(Case which) {
  which.settings.repeat = 1;
  which.settings.budget_s = 0;
  return which;
}

Result check_side(const Case& which, std::optional<PreparedCase>& prepared,
                  const Implementation* implementation, double tolerance) {
  if (implementation == nullptr) {
    return {.status = Status::unavailable, .message = "it has no such implementation"};
  }
  const Outcome readiness = attempt([&] {
    require_capacity(which, *implementation, prepared.has_value());
    if (!prepared) prepared.emplace(untimed(which));
  });
  if (readiness.status != Status::ok)
    return {.status = readiness.status, .message = readiness.message};
  WorkerPool pool;
  return measure(*prepared, {.implementation = implementation, .tolerance = tolerance}, pool);
}

std::string fault_text(const char* side, Status status, const std::string& message) {
  return fmt::format("{} {}: {}", side, to_string(status), message);
}

/// The commit that corrects or extends a kernel must be able to pass. Any other baseline that does
/// not work would leave the gate open for good.
bool gives_way(const Implementation& baseline, Status status) {
  return baseline.origin != Implementation::Origin::plugin &&
         (status == Status::wrong || status == Status::unsupported);
}

void time_sides(Duel& duel, double handicap, const GateRule& rule, Comparison& comparison) {
  const Stopwatch watch;
  Judgement judgement;
  const Outcome outcome = attempt([&] {
    judgement = judge_pairs([&] { return handicap * duel.next_ratio(); },
                            [&] { return watch.seconds(); }, rule);
  });
  if (outcome.status != Status::ok) {
    const bool is_to_blame = duel.candidate_was_last() && is_failure(outcome.status);
    comparison.verdict = is_to_blame ? GateVerdict::failed : GateVerdict::inconclusive;
    comparison.message = fault_text(duel.candidate_was_last() ? "candidate" : "baseline",
                                    outcome.status, outcome.message);
    return;
  }
  comparison.verdict = judgement.verdict;
  comparison.message = judgement.message;
  comparison.ratio = judgement.ratio;
  comparison.interval = judgement.interval;
  comparison.pair_ratios = judgement.pair_ratios;
  comparison.baseline_s = median(duel.baseline().times_s);
  comparison.candidate_s = median(duel.candidate().times_s);
}

}  // namespace

Comparison blank_comparison(const Case& which, const Entrant& entrant) {
  return {.workload = which.workload->info().name,
          .impl = entrant.implementation->name,
          .device = entrant.implementation->device,
          .preset = which.preset,
          .precision = which.request.precision,
          .params = which.request.params,
          .threads = which.settings.threads,
          .tolerance = entrant.tolerance,
          .threshold = which.settings.threshold};
}

GateRule rule_for(const Case& which, std::size_t comparisons) {
  GateRule rule{.threshold = which.settings.threshold, .comparisons = comparisons};
  rule.budget_s = which.settings.budget_s.value_or(rule.budget_s);
  return rule;
}

void compare(const Case& which, std::optional<PreparedCase>& prepared, const Pairing& pairing,
             const GateRule& rule, Comparison& comparison) {
  const auto conclude = [&](GateVerdict verdict, const char* side, const Result& result) {
    comparison.verdict = verdict;
    comparison.message = fault_text(side, result.status, result.message);
  };
  const Result candidate = check_side(which, prepared, pairing.candidate, pairing.tolerance);
  if (is_failure(candidate.status)) return conclude(GateVerdict::failed, "candidate", candidate);
  if (pairing.candidate == nullptr) return conclude(GateVerdict::removed, "candidate", candidate);

  const Result baseline = check_side(which, prepared, pairing.baseline, pairing.tolerance);
  if (candidate.status != Status::ok) {
    if (baseline.status == Status::ok)
      return conclude(GateVerdict::removed, "candidate", candidate);
    if (candidate.status == Status::unavailable) throw Unavailable(candidate.message);
    throw Unsupported(candidate.message);
  }
  if (baseline.status != Status::ok) {
    const bool is_new =
        pairing.baseline == nullptr || gives_way(*pairing.baseline, baseline.status);
    conclude(is_new ? GateVerdict::added : GateVerdict::inconclusive, "baseline", baseline);
    if (pairing.baseline == nullptr &&
        pairing.candidate->origin == Implementation::Origin::plugin) {
      comparison.message += "; to gate a plug-in, give its older file as --baseline";
    }
    return;
  }

  const bool can_hold = !includes_launch_latency(baseline) && !includes_launch_latency(candidate);
  Duel duel(*prepared, *pairing.baseline, *pairing.candidate, pairing.tolerance, can_hold);
  time_sides(duel, pairing.handicap, rule, comparison);
}

}  // namespace bench
