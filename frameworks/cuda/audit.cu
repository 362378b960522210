// Events do not show in the GPU's record, so an empty kernel stands in for each:
//
//   timed stream   hold | poison | flush | MARK | the call's kernels ... | MARK
//   other stream          [ early ]                  [ joined ]      [ late ......]
//
// Work that is ordered after the first mark and before the second is inside the clock, whichever
// stream, graph or host thread launched it. So there is no allowance to tune.
#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "frameworks/cuda/activity.hpp"
#include "frameworks/cuda/audit.hpp"
#include "harness/core/error.hpp"
#include "harness/core/text.hpp"
#include "kernels/cuda/runtime.hpp"

extern "C" __global__ void bench_clock_mark() {}

namespace bench::cuda {
namespace {

/// For a host thread that launches after the call has returned.
constexpr std::chrono::milliseconds kPatience(2);

std::string describe(const Activity& activity) {
  if (!activity.is_kernel) return activity.name == "fill" ? "a fill" : "a copy";
  constexpr std::size_t kLongestName = 60;
  const std::unique_ptr<char, decltype(&std::free)> plain(
      abi::__cxa_demangle(activity.name.c_str(), nullptr, nullptr, nullptr), std::free);
  const std::string name = plain ? plain.get() : activity.name;
  return "the kernel " + (name.size() > kLongestName ? name.substr(0, kLongestName) + "..." : name);
}

Audit read(const ActivityRecord& record, ClockMode mode) {
  std::vector<const Activity*> marks;
  for (const Activity& activity : record.activities) {
    if (activity.name == "bench_clock_mark") marks.push_back(&activity);
  }
  if (marks.size() != 2) return {.why_no_record = "another profiler has taken CUPTI's records"};
  const Activity& start = *marks.front();
  const Activity& stop = *marks.back();

  Audit audit{.peak_memory_bytes = record.peak_memory_bytes};
  // Without a hold the clock starts before the call does, so nothing can be early.
  audit.starts_early =
      mode == ClockMode::held && std::ranges::any_of(record.activities, [&](const Activity& one) {
        return one.stream != start.stream && one.start_ns < start.start_ns;
      });
  const Activity& last = *std::ranges::max_element(record.activities, {}, &Activity::end_ns);
  if (last.end_ns > stop.end_ns) {
    const bool is_ours = last.stream == stop.stream;
    audit.late_work =
        describe(last) + (is_ours ? " was launched late" : " ran on another stream") +
        ", and ended " + seconds_text(1e-9 * static_cast<double>(last.end_ns - stop.start_ns)) +
        " after the clock stops. " +
        (is_ours ? "Wait for every host thread before returning"
                 : "Launch on the stream that bench gives, or join the other to it with events");
  }
  return audit;
}

}  // namespace

Audit audit_call(Device& device, const Device::Action& prepare, const Device::Action& work,
                 ClockMode mode) {
  // Draining would hide work that nothing waits for.
  if (mode == ClockMode::drained) mode = ClockMode::plain;
  std::optional<ActivityRecorder> recorder;
  try {
    recorder.emplace();
  } catch (const Unavailable& cause) {
    device.time(prepare, work, mode);
    return {.why_no_record = cause.what()};
  }
  const auto mark = [&] {
    bench_clock_mark<<<1, 1, 0, static_cast<cudaStream_t>(device.stream())>>>();
  };
  mark();  // Loading it, and CUPTI's first allocations, would wait for the hold.
  recorder->take();
  device.time(
      prepare,
      [&] {
        mark();
        work();
        mark();
      },
      mode);
  std::this_thread::sleep_for(kPatience);
  return read(recorder->take(), mode);
}

}  // namespace bench::cuda
