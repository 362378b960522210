// The slice [:, I] of lists of lists. Row r holds the lists from outer[r] up to outer[r + 1], and
// list l holds the values from inner[l] up to inner[l + 1].
//   in   outer[rows + 1], inner[lists + 1], values
//   out  offsets[rows + 1], from 0; items
// Offsets are all int32 or all int64. Values have 4 or 8 bytes, and are copied bit for bit.
#include <bench/plugin.hpp>
#include <cstring>

using bench::plugin::Call;
using bench::plugin::Problem;
using std::int64_t;

int64_t index_of(const Problem& problem) {
  const std::string slice(problem.text("slice"));
  const std::string last = slice.substr(slice.find(',') + 1);
  if (last.find(':') != std::string::npos || !problem.has("items")) {
    throw bench::plugin::Unsupported("takes only the slice :,I in packed form");
  }
  return std::stoll(last);
}

template <class Index>
void select_lists(const Call& call) {
  const int64_t index = index_of(call), rows = call.size("outer") - 1;
  const Index* outer = call.input<Index>("outer");
  const Index* inner = call.input<Index>("inner");
  Index* offsets = call.output<Index>("offsets");
  const auto* values = static_cast<const char*>(call.tensor("values").data);
  auto* items = static_cast<char*>(call.tensor("items").data);
  const int64_t width = call.tensor("values").dtype.bits / 8;

  offsets[0] = 0;
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t list = outer[index < 0 ? row + 1 : row] + index;
    const Index count = inner[list + 1] - inner[list];
    std::memcpy(items + offsets[row] * width, values + inner[list] * width, count * width);
    offsets[row + 1] = offsets[row] + count;
  }
}

void run(const Call& call) {
  call.holds<int64_t>("outer") ? select_lists<int64_t>(call) : select_lists<std::int32_t>(call);
}

BENCH_PLUGIN("ragged", "cpu", run)
