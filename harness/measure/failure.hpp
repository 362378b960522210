#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include "harness/core/result.hpp"

namespace bench {

/// An implementation was wrong, crashed or timed out.
struct Failure : std::runtime_error {
  Failure(Status how, const std::string& message) : std::runtime_error(message), status(how) {}
  Status status;
};

struct Outcome {
  Status status = Status::ok;
  std::string message;
};

/// Runs `step`, turning Failure, Unsupported and Unavailable into data.
Outcome attempt(const std::function<void()>& step);

}  // namespace bench
