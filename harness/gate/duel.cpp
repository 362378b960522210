#include "harness/gate/duel.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <utility>

#include "harness/analysis/gate_rule.hpp"
#include "harness/core/stopwatch.hpp"
#include "harness/measure/placement.hpp"

namespace bench {
namespace {

bool wants_another_round(std::size_t rounds, double elapsed_s) {
  constexpr std::size_t kFewestRounds = 2;
  constexpr std::size_t kUsualRounds = 16;
  constexpr std::size_t kMostRounds = 256;
  // Short calls get more rounds, which cost less than a new pair; long calls get fewer.
  constexpr double kLeastS = 0.04;
  constexpr double kMostS = 0.5;
  if (rounds < kFewestRounds) return true;
  return rounds < kUsualRounds ? elapsed_s < kMostS : rounds < kMostRounds && elapsed_s < kLeastS;
}

/// Notes what a team's call would have taken had no stranger used its CPUs. Threads may queue at
/// the same moment, so taking off all their waits can take too much; the busiest one's work is the
/// floor.
void add_undisturbed_time(const CallReport& call, Duel::Side& side) {
  const double without_waits_s = call.own_seconds() - call.others_waited_seconds;
  side.times_s.push_back(std::max(*call.busiest_seconds, without_waits_s));
  constexpr double kClearlyLess = 0.9;
  if (without_waits_s < kClearlyLess * *call.busiest_seconds) ++side.cpu_times;
}

}  // namespace

DuelTerms terms_for(const Measurement& baseline, const Measurement& candidate, double tolerance) {
  DuelTerms terms{.tolerance = tolerance};
  if (baseline.clock_mode == candidate.clock_mode) terms.clock_mode = baseline.clock_mode;
  for (const Measurement* side : {&baseline, &candidate}) {
    if (side->clock_mode == ClockMode::drained) terms.clock_mode = ClockMode::drained;
    if (side->reuses_work) terms.unseen_data = std::min(baseline.guess, candidate.guess);
    if (side->recurring_cost) {
      terms.slow_period = std::max(terms.slow_period.value_or(0), side->recurring_cost->period);
    }
  }
  return terms;
}

Duel::Duel(PreparedCase& prepared, const Implementation& baseline, const Implementation& candidate,
           const DuelTerms& terms)
    : prepared_(prepared),
      terms_(terms),
      baseline_{&baseline, {prepared.reference(), prepared.problem().outputs, terms.tolerance}},
      candidate_{&candidate, {prepared.reference(), prepared.problem().outputs, terms.tolerance}} {
  // On a busy machine, a thread that spins at a barrier keeps the awaited one from running.
  setenv("OMP_WAIT_POLICY", "passive", /*overwrite=*/0);
}

double Duel::next_ratio() {
  // The coin makes the ratios of equal code symmetric about 1, which is all that the test assumes.
  std::array order{&baseline_, &candidate_};
  if (coin_() % 2 == 1) std::swap(order[0], order[1]);
  for (Side* side : order) {
    // A process's memory layout has a speed of its own, so each pair gets new ones. Behind a hold
    // the host has no part in the time, and a GPU takes a second to open, so there it gets new
    // arrays.
    if (terms_.clock_mode != ClockMode::held) side->worker.reset();
  }
  const int threads = prepared_.spec().settings.threads;
  const std::vector<int> cpus = threads == 1 ? std::vector{sched_getcpu()} : quiet_cpus(threads);
  for (Side* side : order) set_up(*side, cpus);

  // Enough slow calls that one more or less does not decide the mean.
  constexpr double kPeriods = 4;
  const auto fewest = static_cast<std::size_t>(kPeriods * terms_.slow_period.value_or(0));
  const Stopwatch watch;
  std::size_t rounds = 0;
  for (; rounds < fewest || wants_another_round(rounds, watch.seconds()); ++rounds) {
    play_round(order);
  }
  const auto knows_waits = [](const Side* side) {
    const auto is_known = [](const CallReport& call) { return call.busiest_seconds.has_value(); };
    return !side->is_team || (side->is_pinned && std::ranges::all_of(side->calls, is_known));
  };
  const bool discounts_waits = std::ranges::all_of(order, knows_waits);
  for (Side* side : {&candidate_, &baseline_}) {
    settle(*side);
    side->worker->require_no_damage();
    // What a lone thread spends in the scheduler's queue is not its own time. Asked again now,
    // since it may have been queueing behind helpers that it started later.
    const bool is_alone = !side->is_team && works_alone(side->worker->process_id());
    for (const CallReport& call : std::exchange(side->calls, {})) {
      if (side->is_team && discounts_waits) {
        add_undisturbed_time(call, *side);
      } else {
        side->times_s.push_back(is_alone ? call.own_seconds() : call.seconds);
      }
    }
  }
  auto* ratio = discounts_waits ? ratio_of_rounds : ratio_of_quietest;
  if (terms_.slow_period) ratio = ratio_of_means;
  return ratio(std::span(baseline_.times_s).last(rounds),
               std::span(candidate_.times_s).last(rounds));
}

void Duel::set_up(Side& side, const std::vector<int>& cpus) {
  active_ = &side;
  const Settings& settings = prepared_.spec().settings;
  const bool is_on_cpu = side.implementation->device == "cpu";
  if (!side.worker) {
    side.worker = std::make_unique<Worker>(worker_command_of(*side.implementation), settings);
    if (is_on_cpu) side.worker->confine(cpus);
  }
  Worker& worker = *side.worker;
  worker.set_up(prepared_.problem(), settings);
  worker.upload(prepared_.inputs());
  if (terms_.unseen_data) side.judge.expect(prepared_.reference());
  side.judge.call(worker, ClockMode::plain);
  if (terms_.unseen_data) side.judge.settle(worker);
  if (!is_on_cpu) return;
  side.is_team = !works_alone(worker.process_id());
  side.is_pinned =
      pin_threads(worker.process_id(), side.is_team ? cpus : std::vector{cpus.front()});
  if (side.is_team) worker.pause();
}

void Duel::play_round(std::span<Side* const> order) {
  if (!terms_.unseen_data) {
    for (Side* side : order) take_turn(*side);
    return;
  }
  PreparedCase::Variation unseen = prepared_.unseen_variation(*terms_.unseen_data);
  prepared_.add_reference(unseen);
  for (Side* side : order) {
    active_ = side;
    // On the old data still: its caches and threads have gone cold meanwhile.
    if (side->implementation->device == "cpu") side->worker->call();
    side->worker->upload(unseen.replaced);
    side->judge.expect(*unseen.reference);
    take_turn(*side);
  }
  for (Side* side : order) settle(*side);
}

void Duel::take_turn(Side& side) {
  active_ = &side;
  side.calls.push_back(side.judge.call(*side.worker, terms_.clock_mode));
  // Not every library's idle threads sleep.
  if (side.is_team) side.worker->pause();
}

void Duel::settle(Side& side) {
  active_ = &side;
  side.judge.settle(*side.worker);
  if (side.is_team) side.worker->pause();
}

}  // namespace bench
