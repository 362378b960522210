#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/core/result.hpp"

namespace bench {

/// What tells one case from another, short of its data.
struct CaseId {
  std::string workload;
  std::string preset;
  std::optional<DType> precision;
  Params params;
  int threads = 1;

  bool operator==(const CaseId&) const = default;
};

/// Of a Result or a Comparison.
template <class Record>
CaseId case_id(const Record& record) {
  return {record.workload, record.preset, record.precision, record.params, record.threads};
}

/// The parameters, and then "threads".
Params settings_of(const CaseId& id);

/// "k=5", "dim=16".
std::vector<std::string> assignments(const Params& settings);

/// "knn S f64".
std::string family_name(const CaseId& id);

/// For people: each family's name and the settings that differ within it, as "knn S f64 dim=8".
std::vector<std::string> short_names(std::span<const CaseId> ids);

/// For tools that match by name, and so the same in every run: "knn/S/f64/dim=8/k=5/serial". It has
/// whatever makes times incomparable on one machine: threads, tolerance, cache, the user's data.
std::string full_name(const Result& result);
std::string full_name(const Comparison& comparison);

}  // namespace bench
