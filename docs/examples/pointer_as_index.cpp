// ragged's `:,I` with a fault, for `bench diff` to find.
//
// Like a kernel that is launched through a driver API, `select_lists` takes its arguments as an
// array of addresses. It reads the index's address as the index. It does notice that this is out of
// range, but nobody looks at the flag that it sets.
#include <algorithm>
#include <bench/plugin.hpp>
#include <cstdint>
#include <string>
#include <vector>

namespace {

void select_lists(std::int64_t rows, void* const* arguments) {
  const auto* outer = static_cast<const std::int32_t*>(arguments[0]);
  const auto index = reinterpret_cast<std::intptr_t>(arguments[1]);  // The fault: no dereference.
  auto* carry = static_cast<std::int32_t*>(arguments[2]);
  auto* out_of_range = static_cast<bool*>(arguments[3]);
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::int64_t length = outer[row + 1] - outer[row];
    const std::int64_t position = index < 0 ? index + length : index;
    if (position < 0 || position >= length) *out_of_range = true;
    carry[row] = static_cast<std::int32_t>(outer[row] + position);
  }
}

void run(const bench::plugin::Call& call) {
  const std::string slice(call.text("slice"));
  if (slice.rfind(':') != 0 || call.text("form") != "packed") {
    throw bench::plugin::Unsupported("takes only ':,I', packed");
  }
  std::int64_t index = std::stoll(slice.substr(2));
  const std::int64_t rows = call.size("outer") - 1;
  const std::int64_t lists = call.size("inner") - 1;
  const auto* inner = call.input<std::int32_t>("inner");
  const auto* values = call.input<std::int64_t>("values");
  auto* offsets = call.output<std::int32_t>("offsets");
  auto* items = call.output<std::int64_t>("items");

  std::vector<std::int32_t> carry(rows);
  bool out_of_range = false;
  void* arguments[] = {const_cast<std::int32_t*>(call.input<std::int32_t>("outer")), &index,
                       carry.data(), &out_of_range};
  select_lists(rows, arguments);
  call.publish("carry", carry.data(), {rows});

  std::vector<std::int32_t> starts(rows);
  std::vector<std::int32_t> stops(rows);
  for (std::int64_t row = 0; row < rows; ++row) {
    if (carry[row] < 0 || carry[row] >= lists) continue;
    starts[row] = inner[carry[row]];
    stops[row] = inner[carry[row] + 1];
  }
  call.publish("starts", starts.data(), {rows});
  call.publish("stops", stops.data(), {rows});

  offsets[0] = 0;
  for (std::int64_t row = 0; row < rows; ++row) {
    offsets[row + 1] = offsets[row] + stops[row] - starts[row];
  }
  call.publish("offsets", offsets, {rows + 1});

  for (std::int64_t row = 0; row < rows && offsets[row + 1] <= call.size("items"); ++row) {
    std::copy(values + starts[row], values + stops[row], items + offsets[row]);
  }
}

}  // namespace

BENCH_PLUGIN("ragged", "cpu", run)
