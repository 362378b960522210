#include "reports/history.hpp"

#include <algorithm>
#include <iostream>

#include "apps/bench/command.hpp"
#include "harness/config/json_node.hpp"
#include "harness/core/error.hpp"
#include "harness/core/text.hpp"
#include "harness/store/database.hpp"
#include "reports/case_id.hpp"
#include "reports/terminal.hpp"

namespace bench {
namespace {

bool holds(const std::vector<std::string>& words, const std::string& word) {
  return std::ranges::find(words, word) != words.end();
}

/// A WORKLOAD argument may be a file. A Python workload is named after its own.
std::string workload_name_of(const std::filesystem::path& argument) {
  if (argument.extension() == ".json") return JsonNode::read(argument).at("workload").text();
  return argument.extension() == ".py" ? argument.stem() : argument;
}

/// One option's demand: a trend stays if any of its own words is among those wanted.
struct Filter {
  std::string kind;
  std::vector<std::string> wanted;
  std::vector<std::string> (*words_of)(const Result&);
};

void narrow(std::vector<Trend>& trends, const Filter& filter) {
  Named<bool> stored;
  for (const Trend& trend : trends) {
    for (const std::string& word : filter.words_of(trend.latest)) stored.set(word, true);
  }
  for (const std::string& word : filter.wanted) {
    if (!stored.contains(word)) throw unknown_name("stored " + filter.kind, word, stored.names());
  }
  std::erase_if(trends, [&](const Trend& trend) {
    return std::ranges::none_of(filter.words_of(trend.latest), [&](const std::string& word) {
      return holds(filter.wanted, word);
    });
  });
}

std::vector<std::string> impl_words(const Result& result) { return {result.impl, result.device}; }
std::vector<std::string> preset_words(const Result& result) { return {result.preset}; }
std::vector<std::string> precision_words(const Result& result) {
  return result.precision ? std::vector{to_string(*result.precision)} : std::vector<std::string>{};
}
std::vector<std::string> setting_words(const Result& result) {
  return assignments(settings_of(case_id(result)));
}

class HistoryCommand : public Command {
 public:
  void declare(Options& options) override {
    options.text("WORKLOAD", "NAME", workload_, "Show its trends, in place of the list of runs");
    options.texts("--impl", "A,B", impls_, "Only these implementations, or cpu or cuda");
    options.text("--preset", "NAME", preset_, "Only this preset");
    options.text("--precision", "f32|f64", precision_, "Only this precision");
    options.texts("--set", "KEY=VALUE", settings_, "Only cases with this parameter");
    options.text("--threads", "N", threads_, "Only cases with this many CPU threads");
    options.count("--last", 1, last_, "How many runs to go back. Default: 40");
    options.database(database_file_);
    options.json(json_);
  }

  Exit run() override {
    if (!workload_ && !filters().empty()) {
      throw UsageError("these options choose among a workload's trends; name the workload too");
    }
    if (workload_) workload_ = workload_name_of(*workload_);
    const Database database(database_file_, Database::Access::read);
    if (workload_) {
      const std::vector<Trend> trends = chosen_trends(database);
      std::cout << (json_ ? history_json({}, trends)
                          : trends_terminal(trends, stdout_takes_colour()));
    } else {
      const std::vector<RunSummary> runs = database.recent_runs(last_);
      std::cout << (json_ ? history_json(runs, {})
                          : run_list_terminal(runs, stdout_takes_colour()));
    }
    return Exit::ok;
  }

 private:
  std::vector<Filter> filters() const {
    std::vector<Filter> all;
    if (!impls_.empty())
      all.push_back({"implementation", split(join(impls_, ","), ','), impl_words});
    if (preset_) all.push_back({"preset", {*preset_}, preset_words});
    if (precision_) all.push_back({"precision", {*precision_}, precision_words});
    for (const std::string& setting : settings_)
      all.push_back({"setting", {setting}, setting_words});
    if (threads_) all.push_back({"setting", {"threads=" + *threads_}, setting_words});
    return all;
  }

  std::vector<Trend> chosen_trends(const Database& database) const {
    const std::vector<std::string> stored = database.workloads();
    if (!holds(stored, *workload_)) throw unknown_name("stored workload", *workload_, stored);
    std::vector<Trend> trends = database.trends(*workload_, last_);
    if (trends.empty()) throw UsageError("no stored result of " + *workload_ + " has a time");
    for (const Filter& filter : filters()) narrow(trends, filter);
    return trends;
  }

  std::optional<std::string> workload_;
  std::vector<std::string> impls_;
  std::optional<std::string> preset_;
  std::optional<std::string> precision_;
  std::vector<std::string> settings_;
  std::optional<std::string> threads_;
  std::int64_t last_ = 40;
  std::string database_file_;
  bool json_ = false;
};

const CommandRegistration<HistoryCommand> kHistory(
    "history", "List stored runs, or show a workload's times over them with steps marked",
    {"bench history", "bench history knn",
     "bench history knn --impl openmp --preset M  # one trend, run by run"});

}  // namespace
}  // namespace bench
