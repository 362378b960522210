#include "harness/config/cases.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/config/case_builder.hpp"
#include "harness/config/entrants.hpp"
#include "harness/config/names.hpp"
#include "harness/config/overwrites.hpp"
#include "harness/core/registry.hpp"
#include "harness/core/text.hpp"

namespace bench {
namespace {

Names parameters_of(const std::string& workload) {
  Names names;
  for (const ParamSpec& spec : registry().workload(workload).info().params)
    names.push_back(spec.name);
  return names;
}

Names inputs_of(const std::string& workload) { return registry().workload(workload).info().inputs; }

/// The workloads that the command line is about, named or implied.
Names workloads_meant(Catalog& catalog, const Names& named, const Selection& options) {
  Names names;
  for (const std::string& name : named) add_once(names, registry().workload(name).info().name);
  if (!names.empty()) return names;
  for (const SuiteCase& entry : catalog.suite()) add_once(names, entry.workload);
  if (!names.empty()) return names;
  names = catalog.configured_workloads();
  if (!names.empty()) return names;
  for (const std::string& file : options.plugins) {
    const Implementation& plugin = catalog.plugins().kernels_in(file, {}).front();
    const bool is_last_hope = names.empty() && &file == &options.plugins.back();
    if (plugin.workload.empty() && !is_last_hope) continue;
    require_known_workload(plugin, file);
    add_once(names, plugin.workload);
  }
  if (!names.empty()) return names;

  for (const Workload* workload : registry().workloads()) names.push_back(workload->info().name);
  // `--input` or `--preset` may fit only some. If they fit none, all stay, for the message.
  Names fitting = names;
  std::erase_if(fitting, [&](const std::string& name) {
    const auto takes = [&](const auto& input) { return has(inputs_of(name), input.first); };
    const auto is_preset = [&](const auto& preset) { return has(catalog.presets(name), preset); };
    return (!options.inputs.empty() && std::ranges::none_of(options.inputs, takes)) ||
           !std::ranges::all_of(catalog.presets_named(name, options.preset), is_preset);
  });
  return fitting.empty() ? names : fitting;
}

/// With several workloads an option applies to those that know it, so at least one must.
void require_known(Catalog& catalog, const Names& workloads, const Selection& options,
                   const BuildOptions& flags) {
  const auto require = [&](const char* kind, const Names& given,
                           Names (*known_to)(const std::string&)) {
    Names known;
    for (const std::string& workload : workloads) {
      for (const std::string& name : known_to(workload)) add_once(known, name);
    }
    const std::string owner = workloads.size() == 1 ? workloads.front() + " " : "";
    for (const std::string& name : given) {
      if (!has(known, name)) throw unknown_name(owner + kind, name, known);
    }
  };
  Names parameters = options.values.names();
  std::erase(parameters, "threads");
  require("parameter", parameters, parameters_of);
  require("input", options.inputs.names(), inputs_of);

  for (const std::string& file : options.plugins) {
    require_plugin_of(workloads, catalog.plugins().kernels_in(file, flags).front(), file);
    for (const std::string& workload : workloads) catalog.plugins().add(file, workload, flags);
  }
  Names impls = options.tolerances.names();
  std::erase(impls, "");
  for (const std::string& name : catalog.other_side_names()) std::erase(impls, name);
  impls.insert(impls.end(), options.impls.begin(), options.impls.end());
  for (const std::string& name : impls) {
    const auto offers = [&](const std::string& workload) { return offers_impl(workload, name); };
    if (std::ranges::none_of(workloads, offers)) throw unknown_impl(workloads, name);
  }
}

/// The part of the command line that applies to one workload. Empty if it leaves nothing to run.
std::optional<Selection> narrowed(Catalog& catalog, Selection options,
                                  const std::string& workload) {
  for (const std::string& name : options.values.names()) {
    if (name != "threads" && !has(parameters_of(workload), name)) options.values.erase(name);
  }
  for (const std::string& name : options.inputs.names()) {
    if (!has(inputs_of(workload), name)) options.inputs.erase(name);
  }
  const bool names_any = !options.impls.empty() || !options.plugins.empty();
  std::erase_if(options.impls, [&](const auto& name) { return !offers_impl(workload, name); });
  std::erase_if(options.plugins, [&](const auto& file) {
    return catalog.plugins().add(file, workload, {}).empty();
  });
  if (names_any && options.impls.empty() && options.plugins.empty()) return std::nullopt;
  return options;
}

/// Loads a suite's plug-ins before any name is looked up, and checks the names in it.
void require_sound(Catalog& catalog, const SuiteCase& entry) {
  entry.source.blame([&] {
    require_known(catalog, {entry.workload}, entry.selection,
                  catalog.flags_of(entry.workload, entry.selection));
  });
}

void require_taker_of_knobs(Catalog& catalog, const std::vector<Case>& cases) {
  const auto has_knobs = [&](const Entrant& entrant) {
    return catalog.plugins().tunable(entrant.implementation) != nullptr;
  };
  for (const Case& which : cases) {
    if (std::ranges::any_of(which.entrants, has_knobs)) return;
  }
  throw UsageError("--knob needs a .c, .cpp, .cu or .py implementation, and none is selected");
}

}  // namespace

std::vector<Case> select_cases(Catalog& catalog, const Names& workloads, const Selection& options) {
  const Names meant = workloads_meant(catalog, workloads, options);
  for (const SuiteCase& entry : catalog.suite()) require_sound(catalog, entry);
  for (const std::string& workload : meant) {
    const std::vector<SuiteCase>& suite = catalog.suite();
    if (!suite.empty() && std::ranges::count(suite, workload, &SuiteCase::workload) == 0) {
      throw UsageError("the suite has no case of " + workload);
    }
  }
  for (const std::string& workload : meant) {
    // A config's own plug-ins, so that `--impl` can name them.
    const Selection configured = catalog.resolve(workload, catalog.default_preset(workload));
    for (const std::string& file : configured.plugins) {
      catalog.plugins().add(file, workload, catalog.first_flags({workload}));
    }
  }
  require_known(catalog, meant, options, catalog.first_flags(meant));

  CaseBuilder builder(catalog);
  if (catalog.suite().empty()) {
    for (const std::string& workload : meant) {
      if (const std::optional<Selection> asked = narrowed(catalog, options, workload)) {
        builder.add(registry().workload(workload), *asked);
      }
    }
  }
  for (const SuiteCase& entry : catalog.suite()) {
    if (!has(meant, entry.workload)) continue;
    if (const std::optional<Selection> overriding = narrowed(catalog, options, entry.workload)) {
      Selection asked = entry.selection;
      asked.override_with(*overriding);
      entry.source.blame([&] { builder.add(registry().workload(entry.workload), asked); });
    }
  }
  std::vector<Case> cases = builder.take();
  if (!options.case_flags.knobs.values.empty()) require_taker_of_knobs(catalog, cases);
  require_safe_saving(cases);
  return cases;
}

Shard Shard::parse(std::string_view text) {
  const Names parts = split(text, '/');
  const std::int64_t index = parse_integer(parts.front()).value_or(0);
  const std::int64_t count = parts.size() == 2 ? parse_integer(parts.back()).value_or(0) : 0;
  if (index < 1 || index > count) {
    throw UsageError(fmt::format("--shard takes I/N with I from 1 to N, not '{}'", text));
  }
  return {static_cast<std::size_t>(index), static_cast<std::size_t>(count)};
}

std::vector<Case> shard_of(std::vector<Case> cases, std::string_view shard) {
  const Shard part = Shard::parse(shard);
  std::vector<Case> share;
  for (std::size_t position = 0; position < cases.size(); ++position) {
    if (part.holds(position)) share.push_back(std::move(cases[position]));
  }
  return share;
}

}  // namespace bench
