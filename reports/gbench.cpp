#include <nlohmann/json.hpp>

#include "harness/core/text.hpp"
#include "reports/exports.hpp"
#include "reports/json_text.hpp"
#include "reports/named_timings.hpp"
#include "reports/run_text.hpp"

namespace bench {
namespace {

Json context_of(const Run& run) {
  const auto fact = [&](const char* name) {
    return run.machine.contains(name) ? run.machine.at(name) : "";
  };
  return {{"date", run.started_at},
          {"host_name", fact("host")},
          {"executable", "bench"},
          {"num_cpus", parse_integer(fact("cpu_cores")).value_or(0)},
          {"hardware", hardware_text(run)},
          // Bencher refuses a context without this list, but reads nothing from it.
          {"caches", Json::array()}};
}

/// One clock times a call, whichever device it runs on, so it stands for both of theirs.
Json entry_of(const NamedTiming& timing, std::size_t family, double seconds) {
  return {{"name", timing.name},
          {"family_index", family},
          {"per_family_instance_index", 0},
          {"run_name", timing.name},
          {"run_type", "iteration"},
          {"repetitions", timing.result->samples_s.size()},
          {"threads", 1},
          {"iterations", 1},
          {"real_time", seconds * 1e9},
          {"cpu_time", seconds * 1e9},
          {"time_unit", "ns"}};
}

}  // namespace

std::string gbench_report(const Report& report) {
  Json benchmarks = Json::array();
  std::size_t family = 0;
  for (const NamedTiming& timing : named_timings(report)) {
    std::size_t repetition = 0;
    for (const double seconds : timing.result->samples_s) {
      Json entry = entry_of(timing, family, seconds);
      entry["repetition_index"] = repetition++;
      benchmarks.push_back(std::move(entry));
    }
    Json median = entry_of(timing, family++, *timing.result->median_s);
    median.update(Json{{"name", timing.name + "_median"},
                       {"run_type", "aggregate"},
                       {"aggregate_name", "median"},
                       {"aggregate_unit", "time"},
                       {"iterations", repetition}});
    benchmarks.push_back(std::move(median));
  }
  return json_text({{"context", context_of(report.runs.front())}, {"benchmarks", benchmarks}});
}

}  // namespace bench
