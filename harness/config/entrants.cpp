#include "harness/config/entrants.hpp"

#include <algorithm>

#include "harness/config/names.hpp"
#include "harness/core/registry.hpp"
#include "harness/core/text.hpp"

namespace bench {
namespace {

using Demand = Entrant::Demand;
using Origin = Implementation::Origin;

bool answers_to(const Implementation& implementation, const std::string& name) {
  if (name == "peers") return implementation.origin == Origin::peer;
  if (name == "cpu" || name == "cuda") {
    return implementation.origin == Origin::built_in && implementation.device == name;
  }
  return implementation.name == name;
}

std::vector<const Implementation*> answering(const std::string& workload, const std::string& name) {
  std::vector<const Implementation*> found = registry().implementations(workload);
  std::erase_if(found, [&](const Implementation* entry) { return !answers_to(*entry, name); });
  return found;
}

}  // namespace

bool offers_impl(const std::string& workload, const std::string& name) {
  return !answering(workload, name).empty();
}

UsageError unknown_impl(const std::vector<std::string>& workloads, const std::string& name) {
  std::vector<std::string> known;
  for (const std::string& workload : workloads) {
    for (const Implementation* entry : registry().implementations(workload))
      add_once(known, entry->name);
    for (const char* group : {"cpu", "cuda", "peers"}) {
      if (offers_impl(workload, group)) add_once(known, group);
    }
  }
  const std::string owner = workloads.size() == 1 ? workloads.front() + " " : "";
  return unknown_name(owner + "implementation", name, known);
}

void require_plugin_of(const std::vector<std::string>& workloads, const Implementation& plugin,
                       const std::string& file) {
  if (has(workloads, plugin.workload)) return;
  throw UsageError(file + " implements " + plugin.workload + ", not " + join(workloads, " or "));
}

std::vector<Entrant> choose_entrants(Catalog& catalog, const std::string& workload,
                                     const Selection& selection, Demand demand) {
  std::vector<std::pair<const Implementation*, std::string>> files;
  for (const auto* list : {&selection.plugins, &selection.known_plugins}) {
    for (const std::string& file : *list) files.emplace_back(&catalog.plugin(file), file);
  }

  std::vector<Entrant> entrants;
  const auto enter = [&](const Implementation* implementation, Demand its_demand) {
    const auto present = std::ranges::find(entrants, implementation, &Entrant::implementation);
    if (present != entrants.end()) {
      present->demand = std::min(present->demand, its_demand);
      return;
    }
    Entrant entrant{implementation,
                    its_demand,
                    tolerance_of(selection.tolerances, *implementation),
                    {"--impl", implementation->name}};
    for (const auto& [plugin, file] : files) {
      if (plugin == implementation) entrant.words = {"--plugin", file};
    }
    if (!implementation->worker_command.empty()) {
      const std::vector<std::string>& words = catalog.extensions().words;
      entrant.words.insert(entrant.words.end(), words.begin(), words.end());
    }
    entrants.push_back(std::move(entrant));
  };

  if (selection.impls.empty() && selection.plugins.empty()) {
    for (const Implementation* entry : registry().implementations(workload)) {
      if (entry->origin == Origin::built_in) enter(entry, Demand::by_default);
    }
  }
  for (const std::string& name : selection.impls) {
    if (!offers_impl(workload, name)) throw unknown_impl({workload}, name);
    for (const Implementation* entry : answering(workload, name)) {
      enter(entry, name == "peers" ? Demand::if_available : demand);
    }
  }
  for (const std::string& file : selection.plugins) {
    const Implementation& plugin = catalog.plugin(file);
    if (plugin.workload == workload) enter(&plugin, Demand::asked);
  }
  return entrants;
}

}  // namespace bench
