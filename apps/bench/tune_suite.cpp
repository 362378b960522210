#include "apps/bench/tune_suite.hpp"

#include <nlohmann/json.hpp>

#include "harness/config/build_options.hpp"
#include "harness/config/names.hpp"
#include "reports/json.hpp"

namespace bench {
namespace {

/// A suite's keys are the options without their dashes.
Json suite_case(const Winner& winner, const std::filesystem::path& folder) {
  const auto path_of = [&](const std::string& file) {
    return std::filesystem::proximate(std::filesystem::absolute(file), folder).string();
  };
  Json entry{{"workload", winner.words.front()}};
  for (std::size_t index = 1; index + 1 < winner.words.size(); index += 2) {
    const std::string key = winner.words[index].substr(2);
    const std::string& value = winner.words[index + 1];
    const std::string name = value.substr(0, value.find('='));
    if (key == "set") {
      entry[key][name] = json_of(winner.result.params).at(name);
    } else if (key == "input") {
      entry[key][name] = path_of(value.substr(name.size() + 1));
    } else if (key == "config" || key == "plugin") {
      entry[key].push_back(path_of(value));
    } else if (key.ends_with("-flags")) {
      // They start at the working directory, and a suite's start at its own.
      entry[key].push_back(with_paths_moved({.compiler = value}, std::identity()).compiler);
    } else if (has({"impl", "preset"}, key)) {
      entry[key] = value;
    } else if (!has({"knob", "python", "compiler", "nvcc"}, key)) {  // Programs are no keys.
      entry[key] = json_of(Params{{key, parse_knob_value(value)}}).at(key);
    }
  }
  entry["knob"] = json_of(winner.result.knobs);
  if (!winner.where.empty()) entry["where"] = winner.where;
  return entry;
}

}  // namespace

std::string suite_of(std::span<const Winner> winners, const std::filesystem::path& file) {
  Json cases = Json::array();
  for (const Winner& winner : winners) {
    cases.push_back(suite_case(winner, std::filesystem::absolute(file).parent_path()));
  }
  return json_text({{"cases", cases}});
}

}  // namespace bench
