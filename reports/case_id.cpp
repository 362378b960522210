#include "reports/case_id.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "harness/core/added_params.hpp"
#include "harness/core/text.hpp"

namespace bench {
namespace {

template <class Record>
std::string path_of(const Record& record, const Params& data) {
  Params settings = without_neutral_params(record.workload, record.params);
  if (record.device == "cpu") settings.set("threads", std::int64_t{record.threads});
  if (record.tolerance != 1) settings.set("tolerance", record.tolerance);
  if (record.cache) settings.set("cache", std::string(name_of(*record.cache)));
  settings.update(data);
  std::vector<std::string> sorted = assignments(settings);
  std::ranges::sort(sorted);

  std::vector<std::string> parts{record.workload, record.preset};
  if (record.precision) parts.push_back(to_string(*record.precision));
  parts.insert(parts.end(), sorted.begin(), sorted.end());
  parts.push_back(record.impl);
  return join(parts, "/");
}

}  // namespace

Params settings_of(const CaseId& id) {
  Params settings = id.params;
  settings.set("threads", std::int64_t{id.threads});
  return settings;
}

std::vector<std::string> assignments(const Params& settings) {
  std::vector<std::string> words;
  for (const auto& [name, value] : settings) words.push_back(name + "=" + to_string(value));
  return words;
}

std::string family_name(const CaseId& id) {
  return id.workload + " " + id.preset + (id.precision ? " " + to_string(*id.precision) : "");
}

std::vector<std::string> short_names(std::span<const CaseId> ids) {
  std::map<std::string, std::map<std::string, std::set<ParamValue>>> values_in_family;
  for (const CaseId& id : ids) {
    auto& values = values_in_family[family_name(id)];
    for (const auto& [name, value] : settings_of(id)) values[name].insert(value);
  }
  std::vector<std::string> names;
  for (const CaseId& id : ids) {
    std::string text = family_name(id);
    const auto& values = values_in_family.at(text);
    for (const auto& [name, value] : settings_of(id)) {
      if (values.at(name).size() > 1) text += " " + name + "=" + to_string(value);
    }
    names.push_back(text);
  }
  return names;
}

std::string full_name(const Result& result) {
  Params data;
  for (const auto& [name, input] : result.inputs) {
    if (!input.file.empty()) data.set(name, input.hash.substr(0, 8));
  }
  return path_of(result, data);
}

std::string full_name(const Comparison& comparison) { return path_of(comparison, {}); }

}  // namespace bench
