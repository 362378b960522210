#include "workloads/ragged/slice.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/error.hpp"
#include "harness/core/text.hpp"

namespace bench::ragged {
namespace {

UsageError malformed(std::string_view slice) {
  return UsageError("slice '" + std::string(slice) +
                    "' is not one of ':,I', ':,:,I' and ':,START:STOP:STEP', with whole numbers");
}

/// Empty for a part that was left out.
std::optional<std::int64_t> parse_part(std::string_view part, std::string_view slice) {
  if (trim(part).empty()) return std::nullopt;
  const std::optional<std::int64_t> number = parse_integer(trim(part));
  if (!number) throw malformed(slice);
  return std::clamp(*number, -Range::kFar, Range::kFar);
}

Range parse_range(std::string_view text, std::string_view slice) {
  std::vector<std::string> parts = split(text, ':');
  if (parts.size() > 3) throw malformed(slice);
  parts.resize(3);
  const std::int64_t step = parse_part(parts[2], slice).value_or(1);
  if (step == 0) throw UsageError("the step of slice '" + std::string(slice) + "' cannot be 0");
  const std::int64_t end = step > 0 ? Range::kFar : -Range::kFar;
  return {.start = parse_part(parts[0], slice).value_or(-end),
          .stop = parse_part(parts[1], slice).value_or(end),
          .step = step};
}

Slice parse_slice(std::string_view slice) {
  std::string_view text = trim(slice);
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const std::vector<std::string> axes = split(text, ',');
  const auto is_whole = [&](std::size_t axis) { return trim(axes[axis]) == ":"; };
  if (axes.size() < 2 || axes.size() > 3 || !is_whole(0)) throw malformed(slice);
  if (axes.size() == 3 && !is_whole(1)) throw malformed(slice);

  if (axes.size() == 2 && axes[1].find(':') != std::string::npos) {
    return {.kind = Slice::Kind::range, .range = parse_range(axes[1], slice)};
  }
  const std::optional<std::int64_t> index = parse_part(axes.back(), slice);
  if (!index) throw malformed(slice);
  return {.kind = axes.size() == 2 ? Slice::Kind::list : Slice::Kind::item, .index = *index};
}

}  // namespace

Slice slice_of(const Params& params) {
  Slice slice = parse_slice(params.text("slice"));
  if (params.text("form") != "view") return slice;
  if (slice.kind != Slice::Kind::list) {
    throw UsageError("form=view needs a slice ':,I', not '" + params.text("slice") +
                     "'; use form=packed");
  }
  slice.kind = Slice::Kind::list_view;
  return slice;
}

}  // namespace bench::ragged
