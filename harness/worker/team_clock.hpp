#pragma once

#include <map>
#include <optional>

#include "harness/core/stopwatch.hpp"

namespace bench {

/// Finds how much CPU time the busiest thread spent on a call. Unlike the call's duration, that
/// does not grow when other programs take the CPUs.
class TeamClock {
 public:
  /// Before the call is prepared, since this reads /proc and would cool the caches.
  TeamClock();
  /// Once it is prepared.
  void start();
  /// After a call of `seconds`. Empty for a lone thread, and if any ran longer than the call.
  std::optional<double> busiest_seconds(double seconds) const;

 private:
  /// The CPU time of threads other than the calling one.
  struct Others {
    std::map<int, double> by_id;
    /// With those that have ended.
    double total = 0;
  };
  static Others read_others();

  Others others_;
  double own_ = 0;
  Stopwatch watch_;
};

}  // namespace bench
