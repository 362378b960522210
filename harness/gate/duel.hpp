#pragma once

#include <memory>
#include <optional>
#include <random>
#include <span>
#include <vector>

#include "harness/measure/call_judge.hpp"
#include "harness/measure/measure.hpp"
#include "harness/measure/prepared_case.hpp"

namespace bench {

/// What checking the two sides has shown that a fair comparison needs.
struct DuelTerms {
  double tolerance = 1;
  ClockMode clock_mode = ClockMode::plain;
  /// Set to give every round data that neither side has seen.
  std::optional<Guess> unseen_data;
  /// Set if one call in so many is slow. The means are then compared, and not the medians.
  std::optional<double> slow_period;
};

DuelTerms terms_for(const Measurement& baseline, const Measurement& candidate, double tolerance);

/// Times two implementations of a case against each other, so that whatever the machine does to
/// one it does to the other.
class Duel {
 public:
  struct Side {
    const Implementation* implementation = nullptr;
    CallJudge judge;
    /// Of the present pair.
    std::vector<CallReport> calls;
    /// Of all earlier pairs.
    std::vector<double> times_s;
    /// Those among them that are only a busiest thread's CPU time, since the team queued so much.
    std::size_t cpu_times = 0;
    std::unique_ptr<Worker> worker;
    bool is_team = false;
    /// Each thread has a CPU, so they queue only behind strangers.
    bool is_pinned = false;
  };

  Duel(PreparedCase& prepared, const Implementation& baseline, const Implementation& candidate,
       const DuelTerms& terms);

  /// Sets both sides up afresh and lets them take turns at single calls. Gives candidate over
  /// baseline. Throws as Worker does.
  double next_ratio();

  const Side& baseline() const { return baseline_; }
  const Side& candidate() const { return candidate_; }
  /// After an exception, whether it came from the candidate.
  bool candidate_was_last() const { return active_ == &candidate_; }

 private:
  void set_up(Side& side, const std::vector<int>& cpus);
  void play_round(std::span<Side* const> order);
  void take_turn(Side& side);
  void settle(Side& side);

  PreparedCase& prepared_;
  DuelTerms terms_;
  Side baseline_;
  Side candidate_;
  const Side* active_ = nullptr;
  std::mt19937 coin_{std::random_device()()};
};

}  // namespace bench
