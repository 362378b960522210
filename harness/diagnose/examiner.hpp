#pragma once

#include <list>
#include <string>
#include <vector>

#include "harness/diagnose/sanitizer.hpp"
#include "harness/measure/worker_pool.hpp"

namespace bench {

/// What one implementation did with one case.
struct Finding : Outcome {
  /// How its outputs change on the same inputs: "between runs", "with the thread count", or empty.
  std::string changes;
  /// Warnings of what the check would miss in this case.
  std::vector<std::string> blind_spots;
};

/// Puts one implementation through case after case, keeping its workers.
class Examiner {
 public:
  Examiner(Entrant entrant, bool sanitize);

  /// Every check of `bench run`, then more calls: on fresh buffers, on other thread counts, and on
  /// a CPU beside pages that show stray reads.
  /// Throws UsageError if the workload refuses the case's data.
  Finding examine(const Case& which);

  /// What the sanitizers reported only as they ended.
  Outcome finish();

 private:
  Finding examine_calls(PreparedCase& prepared);
  void require_no_stray_reads(const PreparedCase& prepared);
  Arrays call_afresh(const PreparedCase& prepared, int threads, Fence fence = Fence::bytes);

  Entrant entrant_;
  WorkerPool pool_;
  std::list<Sanitizer> sanitizers_;
  /// Whether it has failed on unaligned inputs. That is no fault, since bench aligns them.
  bool needs_alignment_ = false;
};

}  // namespace bench
