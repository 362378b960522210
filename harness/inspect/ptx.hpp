#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace bench::inspect {

struct SourceLine {
  /// Empty for code that was compiled without -lineinfo.
  std::string file;
  int line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

/// How many instructions of some kind each line has. Code that was inlined from the toolkit's or
/// the system's headers counts for the line that called it.
using Sites = std::map<SourceLine, int>;

/// What a kernel does, with all the functions that it calls.
struct PtxKernel {
  std::string symbol;
  /// Arithmetic, comparisons and conversions; moving a double costs nothing special.
  Sites f64_arithmetic;
  /// Calls of malloc, which `new` makes too.
  Sites allocations;
  Sites local_accesses;
  /// Of the arrays that each thread keeps in local memory.
  std::int64_t local_bytes = 0;
};

std::vector<PtxKernel> read_ptx(std::string_view ptx);

}  // namespace bench::inspect
