#include "harness/core/ceilings.hpp"

#include <algorithm>
#include <vector>

#include "harness/core/text.hpp"

namespace bench {
namespace {

/// A ceiling is a measurement too, and a busy machine makes it low.
constexpr double kMemoryMargin = 1.5;
/// Symmetry halves the declared operations, and a product form takes two where three are declared.
constexpr double kArithmeticMargin = 3 * kMemoryMargin;

struct Unit {
  std::string name;
  double flops_per_s = 0;
};

/// The arithmetic that a result could be using, from its own precision to the narrowest.
std::vector<Unit> units_for(const Result& result, const Ceilings& ceilings) {
  std::vector<Unit> units;
  const auto add_if_faster = [&](const char* name, double rate) {
    if (rate > (units.empty() ? 0 : units.back().flops_per_s)) units.push_back({name, rate});
  };
  if (result.precision == DType::f64) add_if_faster("f64", ceilings.f64_flops_per_s);
  const bool is_half = result.precision && size_of(*result.precision) == 2;
  if (!is_half || ceilings.half_flops_per_s == 0) add_if_faster("f32", ceilings.f32_flops_per_s);
  add_if_faster(ceilings.device == "cpu" ? "bf16" : "f16", ceilings.half_flops_per_s);
  add_if_faster("int8", ceilings.int8_ops_per_s);
  return units;
}

std::optional<CeilingShare> arithmetic_share(const Result& result, const Ceilings& ceilings) {
  const std::vector<Unit> units = units_for(result, ceilings);
  if (result.flops <= 0 || units.empty()) return std::nullopt;
  const double rate = result.flops / *result.median_s;
  const Unit& unit = *std::find_if(units.begin(), units.end() - 1,
                                   [&](const Unit& each) { return rate <= each.flops_per_s; });
  CeilingShare found{unit.name, rate / unit.flops_per_s};
  if (found.share > kArithmeticMargin) {
    found.warning = "the declared operations take " +
                    seconds_text(result.flops / unit.flops_per_s) + " at the measured " +
                    unit.name + " ceiling: the method skips most of them, or some work is untimed";
  }
  return found;
}

std::optional<CeilingShare> memory_share(const Result& result, const Ceilings& ceilings) {
  if (result.bytes <= 0 || ceilings.memory_bytes_per_s <= 0) return std::nullopt;
  const double possible_bytes = ceilings.memory_bytes_per_s * *result.median_s;
  CeilingShare found{"memory", result.bytes / possible_bytes};
  if (result.bytes - ceilings.cache_bytes > kMemoryMargin * possible_bytes) {
    found.warning = "the declared bytes take " +
                    seconds_text(result.bytes / ceilings.memory_bytes_per_s) +
                    " at the measured memory ceiling: some work may be untimed. If the machine "
                    "was busy when that was measured, run `bench doctor --measure`";
  }
  return found;
}

}  // namespace

const Ceilings* ceilings_for(const Result& result, const Facts& machine,
                             std::span<const Ceilings> known) {
  const bool on_cpu = result.device == "cpu";
  const std::string* const host = machine.find("host");
  const std::string* const hardware = machine.find(on_cpu ? "cpu" : "gpu");
  if (host == nullptr || hardware == nullptr) return nullptr;
  const Ceilings* best = nullptr;
  for (const Ceilings& each : known) {
    if (each.device != result.device || each.host != *host || each.hardware != *hardware) continue;
    if (on_cpu && each.threads < result.threads) continue;
    if (best == nullptr || each.threads < best->threads ||
        (each.threads == best->threads && each.measured_at >= best->measured_at)) {
      best = &each;
    }
  }
  return best;
}

std::optional<CeilingShare> share_of_ceiling(const Result& result, const Ceilings& ceilings) {
  if (result.median_s.value_or(0) <= 0) return std::nullopt;
  const std::optional<CeilingShare> memory = memory_share(result, ceilings);
  const std::optional<CeilingShare> arithmetic = arithmetic_share(result, ceilings);
  if (!memory || !arithmetic) return memory ? memory : arithmetic;
  if (memory->warning.empty() != arithmetic->warning.empty()) {
    return memory->warning.empty() ? arithmetic : memory;
  }
  return memory->share >= arithmetic->share ? memory : arithmetic;
}

}  // namespace bench
