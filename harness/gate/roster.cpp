#include "harness/gate/roster.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "harness/core/error.hpp"
#include "harness/core/process.hpp"
#include "harness/core/registry.hpp"
#include "harness/core/text.hpp"
#include "harness/worker/protocol.hpp"

namespace bench {

using Json = nlohmann::ordered_json;

std::string roster_text() {
  Json entries = Json::array();
  for (const Workload* workload : registry().workloads()) {
    for (const Implementation* entry : registry().implementations(workload->info().name)) {
      entries.push_back({{"workload", entry->workload},
                         {"name", entry->name},
                         {"device", entry->device},
                         {"built_in", entry->origin == Implementation::Origin::built_in},
                         {"command", entry->worker_command}});
    }
  }
  return Json{{"protocol", protocol::kVersion}, {"implementations", entries}}.dump() + '\n';
}

std::vector<Implementation> read_roster(const std::string& executable) {
  const auto refuse = [&](std::string_view why) {
    return UsageError(fmt::format(
        "a file as --baseline is a bench executable or a plug-in, and {} is neither: {}. "
        "For a git ref of the same name, write NAME~0",
        executable, why));
  };
  ProgramOutput output;
  try {
    output = run_program({executable, "worker"});
  } catch (const Unavailable& cause) {
    throw refuse(cause.what());
  }
  const Json roster = Json::parse(output.text, nullptr, /*allow_exceptions=*/false);
  if (!roster.contains("implementations")) {
    constexpr std::size_t kQuoted = 200;
    throw refuse(fmt::format("it {} and printed '{}'", exit_text(output.exit_code),
                             trim(output.text).substr(0, kQuoted)));
  }

  std::vector<Implementation> all;
  for (const Json& entry : roster["implementations"]) {
    using Origin = Implementation::Origin;
    Implementation& added = all.emplace_back(
        Implementation{.workload = entry.at("workload"),
                       .name = entry.at("name"),
                       .device = entry.at("device"),
                       .origin = entry.at("built_in") ? Origin::built_in : Origin::peer,
                       .worker_command = entry.at("command")});
    if (added.worker_command.empty()) {
      added.worker_command = {executable, "worker", added.workload, added.name};
    }
  }
  return all;
}

}  // namespace bench
