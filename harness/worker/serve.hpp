#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "harness/core/implementation.hpp"
#include "harness/worker/session.hpp"

namespace bench {

/// The life of a worker process: greets the driver with what `load` returns, answers requests
/// until the driver hangs up, and gives the exit code. What `load` or the implementation throws
/// goes to the driver: Unavailable, Unsupported and UsageError as such, all else as a crash.
int serve(const std::function<Implementation()>& load);

/// Teaches workers one more request, which Worker::ask sends as {"do": name, ...}.
struct RequestHandler {
  using Answer = std::function<nlohmann::ordered_json(Session&, const nlohmann::ordered_json&)>;
  RequestHandler(const std::string& name, Answer answer);
};

}  // namespace bench
