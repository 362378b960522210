#pragma once

#include <optional>
#include <span>
#include <string>

#include "harness/core/result.hpp"

namespace bench {

/// The best rates that `bench doctor` could get from one device of one machine.
struct Ceilings {
  /// "cpu" or "cuda".
  std::string device;
  /// A run's machine facts "host", and "cpu" or "gpu".
  std::string host;
  std::string hardware;
  /// The CPU threads used; 0 for a GPU.
  int threads = 0;
  /// As Run::started_at.
  std::string measured_at;

  /// Bytes read plus bytes written.
  double memory_bytes_per_s = 0;
  /// All the caches together: this much of a call's data may never travel.
  double cache_bytes = 0;
  /// Operations a second; a fused multiply-add is two.
  double f64_flops_per_s = 0;
  double f32_flops_per_s = 0;
  /// Products of 16-bit floats: f16 tensor cores, or a CPU's bf16 dot products. 0 without them.
  double half_flops_per_s = 0;
  /// A CPU's dot products of bytes. 0 without them, and for a GPU.
  double int8_ops_per_s = 0;

  bool operator==(const Ceilings&) const = default;
};

/// Where a result stands against the ceiling that bounds it.
struct CeilingShare {
  /// "memory", "f64", "f32", "f16" (GPU), "bf16" or "int8" (CPU).
  std::string ceiling;
  /// The result's declared rate over that ceiling's. Symmetry or a cache can take it past 1.
  double share = 0;
  /// Empty unless the rate is beyond what either of those explains.
  std::string warning;
};

/// The ceilings measured on the machine and device of `result`, or null. On the CPU, those for the
/// fewest threads that are at least the result's. Of several, the latest.
const Ceilings* ceilings_for(const Result& result, const Facts& machine,
                             std::span<const Ceilings> known);

/// Of memory and arithmetic, the one whose declared work takes longer bounds a result. Arithmetic
/// is that of its precision or, if it outruns that by filtering in a narrower type, the next that
/// it does not outrun. Empty without a time, or without declared work.
std::optional<CeilingShare> share_of_ceiling(const Result& result, const Ceilings& ceilings);

}  // namespace bench
