#pragma once

#include <memory>
#include <random>
#include <vector>

#include "harness/measure/prepared_case.hpp"
#include "harness/measure/worker.hpp"

namespace bench {

/// Times two implementations of a case against each other, so that whatever the machine does to
/// one it does to the other.
class Duel {
 public:
  struct Side {
    const Implementation* implementation = nullptr;
    /// Of all its calls so far.
    std::vector<double> times_s;
    std::unique_ptr<Worker> worker;
    bool is_team = false;
  };

  Duel(PreparedCase& prepared, const Implementation& baseline, const Implementation& candidate,
       double tolerance, bool hold_streams);

  /// Sets both sides up afresh and lets them take turns at single calls. Gives candidate over
  /// baseline. Throws as Worker does.
  double next_ratio();

  const Side& baseline() const { return baseline_; }
  const Side& candidate() const { return candidate_; }
  /// After an exception, whether it came from the candidate.
  bool candidate_was_last() const { return active_ == &candidate_; }

 private:
  void set_up(Side& side, int cpu);
  void take_turn(Side& side);
  void require_right(Side& side);

  PreparedCase& prepared_;
  Side baseline_;
  Side candidate_;
  double tolerance_;
  bool hold_streams_;
  const Side* active_ = nullptr;
  std::mt19937 coin_{std::random_device()()};
};

}  // namespace bench
