#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <string>

namespace bench::gpu {

using Extents = std::array<unsigned, 3>;

struct Geometry {
  Extents grid{};
  Extents block{};
  unsigned shared_bytes = 0;
};

/// Queues one launch, given the address of each argument. An empty grid queues nothing.
using Function = std::function<void(void** arguments, void* stream)>;

/// Loads a kernel onto the open GPU, for as long as the result lives. Throws Unsupported if it
/// cannot be launched with this geometry.
Function load_function(const std::filesystem::path& fatbin, const std::string& symbol,
                       const Geometry& geometry);

}  // namespace bench::gpu
