#pragma once

#include <functional>
#include <span>

#include "harness/measure/prepared_case.hpp"
#include "harness/tune/variant.hpp"

namespace bench::tune {

struct FinalsListener {
  std::function<void(const std::string&)> show;
  /// A variant was measured in full, has failed after all, or was placed.
  std::function<void(const Result&)> on_revision;
};

/// Finds the winner among variants that passed their screening, fastest first. The few that are
/// close to the front are measured as `bench run` does, and then meet in the gate's paired duel.
/// The winner must pass `bench check`, or else the next ones take its place. If none does, none is
/// placed. `usual` are the parameters of the workload's default preset.
void hold_finals(PreparedCase& prepared, std::span<Variant* const> ranking, const Params& usual,
                 const FinalsListener& listener);

}  // namespace bench::tune
