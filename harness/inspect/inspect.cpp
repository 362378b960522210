#include "harness/inspect/inspect.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/core/registry.hpp"
#include "harness/inspect/fatbin.hpp"
#include "harness/inspect/kernel_name.hpp"
#include "harness/inspect/kernels.hpp"
#include "harness/inspect/warnings.hpp"
#include "harness/measure/measure.hpp"
#include "harness/measure/worker.hpp"

namespace bench::inspect {
namespace {

int architecture_of(int device) {
  int architecture = kAnyArchitecture;
  attempt([&] {
    const std::string name = registry().device("cuda").describe(device).facts.at("gpu_arch");
    architecture = std::stoi(name.substr(name.find('_') + 1));
  });
  return architecture;
}

CallTrace decode_trace(const nlohmann::ordered_json& reply) {
  CallTrace trace;
  for (const auto& launch : reply.at("launches")) {
    trace.launches.push_back({.symbol = launch.at("symbol"),
                              .name = demangle(launch.at("symbol")).brief(),
                              .start_s = launch.at("start_s"),
                              .seconds = launch.at("seconds"),
                              .grid = launch.at("grid"),
                              .block = launch.at("block"),
                              .registers = launch.at("registers"),
                              .shared_bytes = launch.at("shared_bytes"),
                              .occupancy = launch.at("occupancy")});
  }
  for (const auto& copy : reply.at("copies")) {
    trace.copies.push_back({.kind = copy.at("kind"),
                            .start_s = copy.at("start_s"),
                            .seconds = copy.at("seconds"),
                            .bytes = copy.at("bytes")});
  }
  std::ranges::stable_sort(trace.launches, {}, &Launch::start_s);
  std::ranges::stable_sort(trace.copies, {}, &Copy::start_s);
  return trace;
}

CallTrace watch_call(const PreparedCase& prepared, const Implementation& implementation) {
  const Settings& settings = prepared.spec().settings;
  Worker worker(worker_command_of(implementation), settings);
  worker.set_up(prepared.problem(), settings);
  worker.upload(prepared.inputs());
  // The first call loads and compiles, and the first under watch instruments the kernels.
  worker.call();
  worker.ask({{"do", "list_launches"}});
  return decode_trace(worker.ask({{"do", "list_launches"}}));
}

void add_warnings(Inspection& inspection, const Settings& settings) {
  std::vector<Warning>& all = inspection.warnings;
  for (const CompiledKernel& kernel : inspection.kernels) {
    std::ranges::move(warnings_about(kernel, inspection.result.precision), std::back_inserter(all));
  }
  if (!inspection.trace) return;
  std::ranges::move(warnings_about(*inspection.trace, settings.max_launch_ms),
                    std::back_inserter(all));
}

}  // namespace

Inspection examine(const Case& which, const Entrant& entrant,
                   std::optional<PreparedCase>& prepared) {
  const Implementation& implementation = *entrant.implementation;
  Inspection inspection{.result = blank_result(which, entrant)};
  Result& result = inspection.result;
  if (implementation.device != "cuda") {
    result.status = Status::unsupported;
    result.message = "it runs on the CPU, and inspect looks at GPU kernels";
    return inspection;
  }

  const Outcome read = attempt([&] {
    inspection.kernels = kernels_of(implementation, architecture_of(which.settings.device));
  });
  const Outcome watched = attempt([&] {
    require_capacity(which, implementation, prepared.has_value());
    if (!prepared) prepared.emplace(which);
    inspection.trace = watch_call(*prepared, implementation);
  });

  if (inspection.trace) {
    keep_launched(inspection.kernels, *inspection.trace);
  } else if (result.precision) {
    keep_precision(inspection.kernels, *result.precision);
  }
  add_warnings(inspection, which.settings);

  if (is_failure(watched.status) || (!inspection.trace && read.status != Status::ok)) {
    result.status = watched.status;
    result.message = watched.message;
  } else if (!inspection.trace) {
    inspection.notes.push_back("launches are not listed: " + watched.message);
  }
  if (read.status != Status::ok) inspection.notes.push_back("code is not read: " + read.message);
  return inspection;
}

}  // namespace bench::inspect
