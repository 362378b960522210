#pragma once

#include <sys/types.h>

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/case.hpp"
#include "harness/core/device.hpp"
#include "harness/measure/failure.hpp"

namespace bench {

/// What a worker says of itself when it starts.
struct Greeting {
  std::string workload;
  std::string device;
  Facts build;
};

struct CallTiming : Timing {
  /// The part of a CPU call in which its first thread was ready, and other work had the CPU.
  double waited_seconds = 0;
};

/// The driver's end of a worker process. Any call may throw Failure, Unsupported or Unavailable.
/// The process and its children end with this object, or with the driver.
class Worker {
 public:
  /// Starts `command` and waits for its greeting; throws UsageError if it cannot load what it was
  /// given. A `launcher`, such as a memory checker, goes before the command and turns fences off.
  Worker(const std::vector<std::string>& command, const Settings& settings,
         const std::vector<std::string>& launcher = {});
  ~Worker();

  const Greeting& greeting() const { return greeting_; }

  /// Allocates, and runs the implementation's set-up, replacing any earlier one. The times and
  /// limits come from `settings`. These three return the seconds that the step itself took.
  double set_up(const Problem& problem, const Settings& settings);
  /// Replaces some or all inputs.
  double upload(const Arrays& inputs);
  double download(const Arrays& outputs);

  /// One timed call, on poisoned outputs.
  CallTiming call(Hold hold);
  /// One call, and the intermediate arrays that it published, in order.
  Arrays trace();
  /// Throws Failure if any call so far changed an input or wrote outside an array.
  void require_no_damage();
  /// Frees all that `set_up` made.
  void release();

  /// Any other request that may make a call; see RequestHandler.
  nlohmann::ordered_json ask(const nlohmann::ordered_json& request);

  pid_t process_id() const;
  /// Stops the process until its next request, so that spinning threads disturb nobody.
  void pause();
  /// Lets the process end by itself, and gives its exit code.
  int finish();

 private:
  nlohmann::ordered_json ask(const nlohmann::ordered_json& request, const std::string& step,
                             double limit_s);
  nlohmann::ordered_json await(const std::string& step, double limit_s);

  struct Link;
  std::unique_ptr<Link> link_;
  Greeting greeting_;
  bool fenced_;
  double timeout_s_;
  double poison_allowance_s_ = 0;
  double copy_limit_s_ = 0;
};

/// The program and arguments that serve an implementation.
std::vector<std::string> worker_command_of(const Implementation& implementation);

/// Starts a worker only to hear its greeting.
Greeting greet(const std::vector<std::string>& command, const Settings& settings = {});

}  // namespace bench
