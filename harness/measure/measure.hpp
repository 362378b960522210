#pragma once

#include <functional>

#include "harness/core/case.hpp"
#include "harness/core/result.hpp"
#include "harness/measure/prepared_case.hpp"
#include "harness/measure/worker_pool.hpp"

namespace bench {

/// A result that says which case and implementation it is about, and nothing else yet.
Result blank_result(const Case& which, const Entrant& entrant);

/// Is shown the outputs of the last timed call, right or wrong.
using OutputObserver = std::function<void(const Arrays&)>;

/// Checks and times one implementation. Whatever it does wrong becomes the result's status.
/// With `repeat` 1 and a budget of 0 this is a check alone, of three calls.
Result measure(PreparedCase& prepared, const Entrant& entrant, WorkerPool& pool,
               const OutputObserver& observe = {});

/// True for a GPU result that was timed without holding the stream.
bool includes_launch_latency(const Result& result);

}  // namespace bench
