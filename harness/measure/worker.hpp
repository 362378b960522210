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
#include "harness/worker/fence.hpp"

namespace bench {

/// What a worker says of itself when it starts.
struct Greeting {
  std::string workload;
  std::string device;
  Facts build;
  /// False for a worker of 0.1, which knows no audits, fingerprints or `--cache`.
  bool audits = false;
};

struct CallReport : Timing {
  /// Of the outputs, if it was asked for and the worker can take one.
  std::optional<std::uint64_t> fingerprint;
  /// For a team of threads; see TeamClock.
  std::optional<double> busiest_seconds;

  /// Without what the scheduler gave to others while the calling thread was ready.
  double own_seconds() const { return seconds - waited_seconds; }
};

struct SetUpOptions {
  Fence fence = Fence::bytes;
  /// Whether audits report memory.
  bool count_memory = false;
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
  double set_up(const Problem& problem, const Settings& settings, const SetUpOptions& options = {});
  /// Replaces some or all inputs.
  double upload(const Arrays& inputs);
  double download(const Arrays& outputs);

  /// One timed call, on poisoned outputs.
  CallReport call(ClockMode mode = ClockMode::plain, bool with_fingerprint = false);
  /// One call that is watched, and not timed. A worker of 0.1 makes it and reports nothing.
  Audit audit(ClockMode mode);
  /// Of the outputs as they are now. Empty for a worker of 0.1.
  std::optional<std::uint64_t> fingerprint();
  /// One call, and the intermediate arrays that it published, in order.
  Arrays trace();
  /// Throws Failure if any call so far changed an input or strayed outside an array.
  void require_no_damage();
  /// Frees all that `set_up` made.
  void release();

  /// Any other request that may make a call; see RequestHandler.
  nlohmann::ordered_json ask(const nlohmann::ordered_json& request);

  /// What the kernel said of the latest `call`; see Kernel::path.
  const std::string& path() const { return path_; }

  pid_t process_id() const;
  /// Keeps all its threads and children to these CPUs. Unless this comes first, `set_up` chooses
  /// as many as a CPU case has threads.
  void confine(const std::vector<int>& cpus);
  /// Replaces the `--timeout` of the last `set_up`.
  void limit_calls(double timeout_s) { timeout_s_ = timeout_s; }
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
  std::string path_;
  bool fenced_;
  bool is_confined_ = false;
  double timeout_s_;
  double array_allowance_s_ = 0;
  double copy_limit_s_ = 0;
};

/// The program and arguments that serve an implementation.
std::vector<std::string> worker_command_of(const Implementation& implementation);

/// Starts a worker only to hear its greeting.
Greeting greet(const std::vector<std::string>& command, const Settings& settings = {});

}  // namespace bench
