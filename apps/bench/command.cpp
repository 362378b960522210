#include "apps/bench/command.hpp"

#include <cstdlib>

#include "harness/core/params.hpp"

namespace bench {

Option& Options::flag(std::string name, bool& target, std::string help) {
  return add({std::move(name), "", std::move(help), [&](const std::string&) { target = true; }});
}

Option& Options::text(std::string name, std::string placeholder, std::string& target,
                      std::string help) {
  return add({std::move(name), std::move(placeholder), std::move(help),
              [&](const std::string& word) { target = word; }});
}

Option& Options::text(std::string name, std::string placeholder, std::optional<std::string>& target,
                      std::string help) {
  return add({std::move(name), std::move(placeholder), std::move(help),
              [&](const std::string& word) { target = word; }});
}

Option& Options::texts(std::string name, std::string placeholder, std::vector<std::string>& target,
                       std::string help) {
  return add({std::move(name), std::move(placeholder), std::move(help),
              [&](const std::string& word) { target.push_back(word); }, true});
}

Option& Options::count(std::string name, std::int64_t least, std::int64_t& target,
                       std::string help) {
  const ParamSpec spec{.name = name, .min = static_cast<double>(least)};
  return add({std::move(name), "N", std::move(help), [&target, spec](const std::string& word) {
                target = std::get<std::int64_t>(spec.parse(word));
              }});
}

void Options::json(bool& target) {
  flag("--json", target, "Print one JSON document and nothing else");
}

void Options::database(std::string& target) {
  const char* const preferred = std::getenv("BENCH_DB");
  target = preferred != nullptr && *preferred != '\0' ? preferred : "bench.db";
  text("--db", "FILE", target, "The database. Default: $BENCH_DB, else bench.db");
}

std::vector<CommandInfo>& commands() {
  static std::vector<CommandInfo> all;
  return all;
}

std::vector<std::string>& command_line() {
  static std::vector<std::string> words;
  return words;
}

}  // namespace bench
