#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "harness/core/error.hpp"

/// Each target defines this. A UsageError is a fair answer to any bytes; all else is a finding.
void fuzz(std::string_view bytes);

inline void require(bool holds) {
  if (!holds) std::abort();
}

// NOLINTNEXTLINE(misc-definitions-in-headers): a target is one source file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const bench::UsageError& error) {
    require(std::strlen(error.what()) > 0);
  }
  return 0;
}
