#include <nlohmann/json.hpp>

#include "reports/inspection.hpp"
#include "reports/json.hpp"

namespace bench {
namespace {

using namespace inspect;

constexpr int kSchemaVersion = 1;

Json entry(const CompiledKernel& kernel) {
  return {{"name", kernel.name},
          {"symbol", kernel.ptx.symbol},
          {"architecture", kernel.architecture},
          {"registers", or_null(kernel.registers)},
          {"local_bytes", kernel.local_bytes},
          {"spill_bytes", or_null(kernel.spill_bytes)}};
}

Json entry(const Launch& launch) {
  return {{"name", launch.name},           {"symbol", launch.symbol},
          {"start_s", launch.start_s},     {"time_s", launch.seconds},
          {"grid", launch.grid},           {"block", launch.block},
          {"registers", launch.registers}, {"shared_bytes", launch.shared_bytes},
          {"occupancy", launch.occupancy}};
}

Json entry(const Copy& copy) {
  return {{"kind", copy.kind},
          {"start_s", copy.start_s},
          {"time_s", copy.seconds},
          {"bytes", copy.bytes}};
}

Json entry(const Warning& warning) {
  Json lines = Json::array();
  for (const SourceLine& place : warning.lines) {
    lines.push_back({{"file", place.file}, {"line", place.line}});
  }
  return {{"kind", warning.kind},
          {"kernel", warning.kernel.empty() ? Json() : Json(warning.kernel)},
          {"message", warning.message},
          {"lines", lines}};
}

template <class T>
Json entries(const std::vector<T>& items) {
  Json array = Json::array();
  for (const T& item : items) array.push_back(entry(item));
  return array;
}

}  // namespace

std::string inspections_json(std::span<const Inspection> inspections) {
  Json results = Json::array();
  for (const auto& [result, kernels, trace, warnings, notes] : inspections) {
    results.push_back(
        {{"workload", result.workload},
         {"impl", result.impl},
         {"preset", result.preset},
         {"precision", result.precision ? Json(to_string(*result.precision)) : Json()},
         {"params", json_of(result.params)},
         {"status", to_string(result.status)},
         {"message", result.message},
         {"kernels", entries(kernels)},
         {"launches", trace ? entries(trace->launches) : Json()},
         {"copies", trace ? entries(trace->copies) : Json()},
         {"warnings", entries(warnings)},
         {"notes", notes}});
  }
  return json_text({{"schema", kSchemaVersion}, {"results", results}});
}

}  // namespace bench
