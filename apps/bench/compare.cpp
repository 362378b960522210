#include "reports/compare.hpp"

#include <algorithm>
#include <iostream>

#include "apps/bench/command.hpp"
#include "harness/core/error.hpp"
#include "harness/store/database.hpp"
#include "reports/terminal.hpp"

namespace bench {
namespace {

std::vector<Run> timed_run(const Database& database, const std::string& name) {
  std::vector<Run> parts = database.find_run(name);
  if (std::ranges::all_of(parts, [](const Run& run) { return run.results.empty(); })) {
    throw UsageError("the run '" + name +
                     "' has no times to compare; `bench report --run` shows it");
  }
  return parts;
}

class CompareCommand : public Command {
 public:
  void declare(Options& options) override {
    options.text("A", "ID|LABEL", name_a_, "The earlier run").required = true;
    options.text("B", "ID|LABEL", name_b_, "The run whose change from A is shown").required = true;
    options.text("--format", "NAME", format_, "table, md or json. Default: table");
    options.database(database_file_);
    options.json(json_);
  }

  Exit run() override {
    const Database database(database_file_, Database::Access::read);
    const std::vector<Run> a = timed_run(database, name_a_);
    const std::vector<Run> b = timed_run(database, name_b_);
    if (json_ || format_ == "json") {
      std::cout << compare_json(a, b);
    } else if (format_ == "md") {
      std::cout << compare_markdown(a, b);
    } else if (format_ == "table") {
      std::cout << compare_terminal(a, b, stdout_takes_colour());
    } else {
      throw unknown_name("format", format_, {"table", "md", "json"});
    }
    return Exit::ok;
  }

 private:
  std::string name_a_;
  std::string name_b_;
  std::string format_ = "table";
  std::string database_file_;
  bool json_ = false;
};

const CommandRegistration<CompareCommand> kCompare("compare", "Put two stored runs side by side",
                                                   {"bench compare 7 8",
                                                    "bench compare before after --format md"});

}  // namespace
}  // namespace bench
