#include "harness/analysis/shards.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "harness/core/text.hpp"

namespace bench {

bool is_gate(const Run& run) {
  return !run.comparisons.empty() || run.command.starts_with("bench gate ");
}

std::vector<std::string> missing_shards(std::span<const Run> parts) {
  constexpr std::size_t kMostListed = 1000;
  std::map<std::int64_t, std::map<std::int64_t, int>> runs_by_count_and_index;
  for (const Run& run : parts) {
    if (!run.shard) continue;
    const std::vector<std::string> numbers = split(*run.shard, '/');
    ++runs_by_count_and_index[parse_integer(numbers.back()).value_or(0)]
                             [parse_integer(numbers.front()).value_or(0)];
  }
  std::vector<std::string> missing;
  for (auto& [count, runs] : runs_by_count_and_index) {
    const int commands = std::ranges::max(std::views::values(runs));
    for (std::int64_t index = 1; index <= count && missing.size() < kMostListed; ++index) {
      if (runs[index] < commands)
        missing.push_back(std::to_string(index) + "/" + std::to_string(count));
    }
  }
  return missing;
}

}  // namespace bench
