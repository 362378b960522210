#pragma once

#include <deque>
#include <memory>

#include "harness/measure/worker.hpp"

namespace bench {

/// Keeps healthy workers from one case to the next, since starting CUDA or Python takes seconds.
/// Not for timing: what an earlier case did to a process changes the speed of the next.
class WorkerPool {
 public:
  /// An idle worker for these settings, or a new one.
  std::unique_ptr<Worker> take(const Implementation& implementation, const Settings& settings);

  /// For a worker that did nothing wrong. Frees its arrays and pauses it.
  void put_back(const Implementation& implementation, const Settings& settings,
                std::unique_ptr<Worker> worker);

 private:
  struct Idle {
    const Implementation* implementation;
    int threads;
    int device;
    std::unique_ptr<Worker> worker;
  };

  std::deque<Idle> idle_;
};

}  // namespace bench
