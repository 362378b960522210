#include "harness/gate/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/analysis/statistics.hpp"
#include "harness/core/error.hpp"
#include "harness/core/log.hpp"
#include "harness/core/stopwatch.hpp"
#include "harness/gate/duel.hpp"
#include "harness/measure/measure.hpp"

namespace bench {
namespace {

/// The case as a short run: enough calls to show a cache, or a cost that only some of them pay.
Case briefly(Case which) {
  which.settings.repeat.reset();
  which.settings.budget_s = 0.15;
  return which;
}

Measurement check_side(const Case& which, std::optional<PreparedCase>& prepared,
                       const Implementation* implementation, double tolerance) {
  if (implementation == nullptr) {
    return {{.status = Status::unavailable, .message = "it has no such implementation"}};
  }
  const Outcome readiness = attempt([&] {
    require_capacity(which, *implementation, prepared.has_value());
    if (!prepared) prepared.emplace(briefly(which));
  });
  if (readiness.status != Status::ok) {
    return {{.status = readiness.status, .message = readiness.message}};
  }
  return measure(*prepared, {.implementation = implementation, .tolerance = tolerance});
}

std::string fault_text(const char* side, Status status, const std::string& message) {
  return fmt::format("{} {}: {}", side, to_string(status), message);
}

bool is_excused(Status status, Excuse excuse) {
  if (status == Status::crashed) return excuse == Excuse::other_question;
  return excuse != Excuse::none && (status == Status::wrong || status == Status::unsupported);
}

void time_sides(PreparedCase& prepared, const Pairing& pairing, const DuelTerms& terms,
                const GateRule& rule, Comparison& comparison) {
  const LoggedStep step(terms.unseen_data ? "pairs of workers, on unseen data"
                                          : "pairs of workers");
  Duel duel(prepared, *pairing.baseline, *pairing.candidate, terms);
  const Stopwatch watch;
  Judgement judgement;
  const Outcome outcome = attempt([&] {
    judgement = judge_pairs([&] { return pairing.handicap * duel.next_ratio(); },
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
  auto* const typical = terms.slow_period ? mean : median;
  comparison.baseline_s = typical(duel.baseline().times_s);
  comparison.candidate_s = typical(duel.candidate().times_s);
  if (2 * duel.candidate().cpu_times > duel.candidate().times_s.size()) {
    add_remark(comparison, "the machine was busy, so these are CPU times, which miss time asleep");
  }
  if (terms.slow_period) {
    add_remark(comparison, fmt::format("these are means, since one call in {:.0f} is slow",
                                       *terms.slow_period));
  }
}

/// A cache too small to be noticed alone may still be all of a gain. So `faster` must hold on data
/// that neither side has seen.
void confirm_gain(PreparedCase& prepared, const Pairing& pairing, const DuelTerms& terms,
                  const GateRule& rule, Comparison& comparison) {
  if (!terms.unseen_data) {
    return add_remark(comparison, "its inputs cannot be varied, so the gain may be a cache's");
  }
  Comparison unseen = comparison;
  unseen.pair_ratios.clear();
  time_sides(prepared, pairing, terms, rule, unseen);
  if (unseen.verdict == GateVerdict::faster) return;
  if (unseen.verdict == GateVerdict::inconclusive) {
    // A gain that is costly to confirm may pass, but not one that could be hiding a loss.
    const bool shows_no_loss =
        !unseen.pair_ratios.empty() && std::ranges::max(unseen.pair_ratios) < 1 + rule.threshold;
    comparison.verdict = shows_no_loss ? GateVerdict::same : GateVerdict::inconclusive;
    return add_remark(comparison,
                      "the gain could not be confirmed on unseen data: " + unseen.message);
  }
  add_remark(unseen,
             fmt::format("it takes {:.0f}% less time on repeated data, but not on unseen data",
                         100 * (1 - *comparison.ratio)));
  comparison = unseen;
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
          .cache = which.settings.unusual_cache(entrant.implementation->device),
          .threshold = which.settings.threshold};
}

void add_remark(Comparison& comparison, const std::string& remark) {
  comparison.message += (comparison.message.empty() ? "" : "; ") + remark;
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
  const Measurement ours = check_side(which, prepared, pairing.candidate, pairing.tolerance);
  const Result& candidate = ours.result;
  if (is_failure(candidate.status)) return conclude(GateVerdict::failed, "candidate", candidate);
  if (pairing.candidate == nullptr) return conclude(GateVerdict::removed, "candidate", candidate);

  const Measurement theirs = check_side(which, prepared, pairing.baseline, pairing.tolerance);
  const Result& baseline = theirs.result;
  if (candidate.status != Status::ok) {
    if (baseline.status == Status::ok)
      return conclude(GateVerdict::removed, "candidate", candidate);
    if (candidate.status == Status::unavailable) throw Unavailable(candidate.message);
    throw Unsupported(candidate.message);
  }
  if (baseline.status != Status::ok) {
    const bool is_new = pairing.baseline == nullptr || is_excused(baseline.status, pairing.excuse);
    return conclude(is_new ? GateVerdict::added : GateVerdict::inconclusive, "baseline", baseline);
  }

  DuelTerms terms = terms_for(theirs, ours, pairing.tolerance);
  time_sides(*prepared, pairing, terms, rule, comparison);
  if (terms.unseen_data) {
    add_remark(comparison, fmt::format("timed on unseen data, since the {} reuses earlier work",
                                       ours.reuses_work ? "candidate" : "baseline"));
  } else if (comparison.verdict == GateVerdict::faster) {
    terms.unseen_data = std::min(theirs.guess, ours.guess);
    confirm_gain(*prepared, pairing, terms, rule, comparison);
  }
}

}  // namespace bench
