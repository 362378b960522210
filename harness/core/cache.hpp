#pragma once

#include <string_view>

namespace bench {

/// Where a call finds its arrays: in memory, or wherever the call before left them.
enum class Cache { cold, warm };

/// What a device gets unless `--cache` says otherwise.
constexpr Cache usual_cache(std::string_view device) {
  return device == "cpu" ? Cache::warm : Cache::cold;
}

constexpr const char* name_of(Cache cache) { return cache == Cache::cold ? "cold" : "warm"; }

constexpr Cache cache_named(std::string_view name) {
  return name == name_of(Cache::cold) ? Cache::cold : Cache::warm;
}

}  // namespace bench
