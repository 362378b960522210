#include "reports/named_timings.hpp"

#include <map>

#include "reports/case_id.hpp"
#include "reports/text.hpp"

namespace bench {

std::vector<NamedTiming> named_timings(const Report& report) {
  const std::vector<Section> sections = sections_of(report);
  std::map<std::string, int> uses;
  std::vector<NamedTiming> timings;
  for (const Section& section : sections) {
    for (const Run& run : section.parts) {
      const std::string prefix =
          sections.size() > 1 ? run.label.value_or("run" + std::to_string(run.id)) + "/" : "";
      for (const Result& result : run.results) {
        if (!ranked_time(result)) continue;
        const std::string name = one_line(prefix + full_name(result));
        const int use = ++uses[name];
        timings.push_back({use == 1 ? name : name + "#" + std::to_string(use), &result});
      }
    }
  }
  return timings;
}

}  // namespace bench
