#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "harness/core/stopwatch.hpp"
#include "harness/measure/worker.hpp"

namespace bench {

/// Outputs that break the workload's rule.
struct WrongAnswer : Failure {
  explicit WrongAnswer(const std::string& message) : Failure(Status::wrong, message) {}
};

/// Checks the outputs of every call. The worker fingerprints them off the clock, and only outputs
/// with a new fingerprint are fetched and judged: once, for a kernel that always gives the same.
///
/// Judging would cool the caches and put threads to sleep, so fetched outputs wait, and are judged
/// in batches. Any function that takes a worker may therefore throw WrongAnswer for an earlier
/// call.
class CallJudge {
 public:
  CallJudge(const Reference& reference, ArraySpecs outputs, double tolerance);

  /// For the calls from now on, which have other inputs. Forgets what was not settled.
  void expect(const Reference& reference);

  CallReport call(Worker& worker, ClockMode mode);
  /// Checks the outputs of a call that was made in some other way.
  void check_outputs(Worker& worker);
  /// Judges what is waiting, and the last call whatever that costs.
  void settle(Worker& worker);

  /// The outputs that were judged last, or the wrong ones. Empty before any were.
  const Arrays& outputs() const { return outputs_; }
  /// The largest errors so far, and the coverage of the first reference.
  const std::optional<Verdict>& worst() const { return worst_; }

  std::int64_t calls() const { return calls_; }
  std::int64_t judged_calls() const { return judged_calls_; }
  /// Whether the same inputs have given different outputs.
  bool outputs_vary() const { return outputs_vary_; }
  void note_outputs_vary() { outputs_vary_ = true; }
  /// The quickest copy of the outputs to the host.
  std::optional<double> download_s() const { return download_s_; }

 private:
  struct Sighting {
    std::int64_t calls = 0;
    bool is_fetched = false;
  };
  struct Fetched {
    Arrays outputs;
    std::int64_t call;
  };

  void note(Worker& worker, std::optional<std::uint64_t> fingerprint);
  bool can_afford_another() const;
  void fetch(Worker& worker);
  void judge_batch();

  const Reference* reference_;
  ArraySpecs specs_;
  double tolerance_;

  /// By fingerprint, for the present inputs.
  std::map<std::uint64_t, Sighting> sightings_;
  std::optional<std::uint64_t> last_fingerprint_;
  bool has_unfetched_last_call_ = false;
  std::optional<std::int64_t> first_right_call_;
  std::vector<Fetched> batch_;
  std::vector<Arrays> spare_;

  Arrays outputs_;
  std::optional<Verdict> worst_;
  std::int64_t calls_ = 0;
  std::int64_t judged_calls_ = 0;
  bool outputs_vary_ = false;
  std::optional<double> download_s_;

  Stopwatch age_;
  /// All fetching and judging so far, and what it last took to judge one call.
  double spent_s_ = 0;
  double judging_s_ = 0;
};

}  // namespace bench
