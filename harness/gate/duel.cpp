#include "harness/gate/duel.hpp"

#include <sched.h>

#include <array>
#include <cstdlib>
#include <memory>

#include "harness/analysis/gate_rule.hpp"
#include "harness/core/stopwatch.hpp"
#include "harness/gate/placement.hpp"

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

}  // namespace

Duel::Duel(PreparedCase& prepared, const Implementation& baseline, const Implementation& candidate,
           double tolerance, bool hold_streams)
    : prepared_(prepared),
      baseline_{&baseline},
      candidate_{&candidate},
      tolerance_(tolerance),
      hold_streams_(hold_streams) {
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
    if (!hold_streams_ || side->implementation->device == "cpu") side->worker.reset();
  }
  const int cpu = sched_getcpu();
  for (Side* side : order) set_up(*side, cpu);

  const Stopwatch watch;
  std::size_t rounds = 0;
  for (; wants_another_round(rounds, watch.seconds()); ++rounds) {
    for (Side* side : order) take_turn(*side);
  }
  // Once, since every later pair makes the same calls.
  if (candidate_.times_s.size() == rounds) {
    require_right(candidate_);
    require_right(baseline_);
  }
  const auto ratio = baseline_.is_team || candidate_.is_team ? ratio_of_quietest : ratio_of_rounds;
  return ratio(std::span(baseline_.times_s).last(rounds),
               std::span(candidate_.times_s).last(rounds));
}

void Duel::set_up(Side& side, int cpu) {
  active_ = &side;
  const Settings& settings = prepared_.spec().settings;
  if (!side.worker)
    side.worker = std::make_unique<Worker>(worker_command_of(*side.implementation), settings);
  Worker& worker = *side.worker;
  worker.set_up(prepared_.problem(), settings);
  worker.upload(prepared_.inputs());
  worker.call(Hold::nothing);
  if (side.implementation->device != "cpu") return;
  side.is_team = !works_alone(worker.process_id());
  pin_threads(worker.process_id(), side.is_team ? settings.threads : 1, cpu);
  if (side.is_team) worker.pause();
}

void Duel::take_turn(Side& side) {
  active_ = &side;
  const CallTiming timing = side.worker->call(hold_streams_ ? Hold::stream : Hold::nothing);
  // What a lone thread spends in the scheduler's queue is not its own time.
  side.times_s.push_back(timing.seconds - (side.is_team ? 0 : timing.waited_seconds));
  // Not every library's idle threads sleep.
  if (side.is_team) side.worker->pause();
}

void Duel::require_right(Side& side) {
  active_ = &side;
  const Arrays outputs = allocate(prepared_.problem().outputs);
  side.worker->download(outputs);
  side.worker->require_no_damage();
  const Verdict verdict = prepared_.reference().check(outputs, tolerance_);
  if (!verdict.ok()) throw Failure(Status::wrong, verdict.message());
}

}  // namespace bench
