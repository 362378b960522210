#include <nlohmann/json.hpp>

#include "reports/exports.hpp"
#include "reports/json_text.hpp"
#include "reports/named_timings.hpp"

namespace bench {

std::string bmf_report(const Report& report) {
  Json document = Json::object();
  for (const auto& [name, result] : named_timings(report)) {
    Json& latency = document[name]["latency"];
    latency["value"] = *result->median_s * 1e9;
    if (!result->interval_s) continue;
    latency["lower_value"] = result->interval_s->low * 1e9;
    latency["upper_value"] = result->interval_s->high * 1e9;
  }
  return json_text(document);
}

}  // namespace bench
