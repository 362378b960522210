#include "harness/diagnose/difference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <utility>

namespace bench {
namespace {

constexpr std::int64_t kNeighbours = 3;
constexpr std::int64_t kFarthestMove = 64;
/// Fewer elements than this fall into a pattern by chance.
constexpr std::int64_t kFewestForPattern = 3;

/// Holds every value of every type exactly.
using Value = long double;

class ArrayPair {
 public:
  ArrayPair(const ArrayView& ours, const ArrayView& theirs)
      : ours_(ours),
        theirs_(theirs),
        size_(std::min(ours.size(), theirs.size())),
        // Half the digits: rounding leaves them alone, and a fault seldom does.
        noise_(std::sqrt(std::max(unit_roundoff(ours.dtype), unit_roundoff(theirs.dtype)))),
        scale_(noise_ > 0 ? typical_magnitude() : 0) {}

  /// Stops ignoring differences in the later digits. False if none were ignored.
  bool count_rounding_too() { return std::exchange(noise_, 0) > 0; }

  bool differs(std::int64_t position) const {
    return !agree(ours_.number(position), theirs_.number(position));
  }

  void locate() {
    differing_.assign(size_, false);
    count_ = 0;
    for (std::int64_t i = 0; i < size_; ++i) {
      if (!differs(i)) continue;
      differing_[i] = true;
      if (count_ == 0) first_ = i;
      if (count_ == 1) gap_ = i - last_;
      if (count_ > 1 && i - last_ != gap_) gap_ = 0;
      last_ = i;
      ++count_;
    }
  }

  std::int64_t count() const { return count_; }
  std::int64_t first() const { return first_; }

  /// Which elements differ.
  std::string place_pattern(const Shape& shape) const {
    const auto index = [&](std::int64_t position) { return shape_text(unravel(position, shape)); };
    // Within a stretch of junk, some elements agree by chance.
    const auto fills = [&](std::int64_t begin, std::int64_t end) {
      return 10 * count_ >= 9 * (end - begin);
    };
    if (count_ == size_) return "every element";
    if (first_ > 0 && fills(first_, size_)) return "a tail, from " + index(first_);
    if (count_ == 1) return "one element";
    if (fills(0, size_)) return "nearly every element";
    if (gap_ > 1 && count_ >= kFewestForPattern) {
      return fmt::format("every {}{} element, from {}", gap_, ordinal_suffix(gap_), index(first_));
    }
    if (fills(first_, last_ + 1)) return "one stretch, " + index(first_) + " to " + index(last_);
    return "scattered, " + index(first_) + " to " + index(last_);
  }

  /// What those elements hold. Empty if nothing stands out.
  std::string value_pattern() const {
    if (for_all([&](std::int64_t i) { return ours_.is_poison(i) || theirs_.is_poison(i); })) {
      return "never written";
    }
    if (for_all([&](std::int64_t i) { return std::isnan(ours_.number(i)); })) return "NaN";
    if (count_ < kFewestForPattern) return "";
    if (for_all([&](std::int64_t i) { return ours_.number(i) == ours_.number(first_); })) {
      return "all equal to " + number_text(ours_.number(first_));
    }
    const Value shift = ours_.number(first_) - theirs_.number(first_);
    if (std::isfinite(shift) && for_all([&](std::int64_t i) {
          return agree(ours_.number(i), theirs_.number(i) + shift);
        })) {
      return fmt::format("shifted by a constant, {}{}", shift > 0 ? "+" : "", number_text(shift));
    }
    for (std::int64_t distance = 1; distance <= kFarthestMove; ++distance) {
      for (const std::int64_t move : {distance, -distance}) {
        if (!is_moved_by(move)) continue;
        return fmt::format("shifted by {} place{} towards the {}", distance,
                           distance == 1 ? "" : "s", move > 0 ? "end" : "start");
      }
    }
    return "";
  }

 private:
  static const char* ordinal_suffix(std::int64_t number) {
    if (number / 10 % 10 == 1 || number % 10 == 0 || number % 10 > 3) return "th";
    return number % 10 == 1 ? "st" : number % 10 == 2 ? "nd" : "rd";
  }

  std::string number_text(Value value) const {
    return is_float(ours_.dtype) ? fmt::format("{:.6g}", value) : fmt::format("{:.0f}", value);
  }

  /// A sum that cancels keeps the error of its terms, so small results are judged at this scale.
  /// The smaller of each pair counts, since the other may be junk.
  Value typical_magnitude() const {
    Value sum = 0;
    for (std::int64_t i = 0; i < size_; ++i) {
      const Value smaller = std::min(std::abs(ours_.number(i)), std::abs(theirs_.number(i)));
      if (std::isfinite(smaller)) sum += smaller;
    }
    return sum / std::max<std::int64_t>(size_, 1);
  }

  bool agree(Value a, Value b) const {
    if (a == b || (std::isnan(a) && std::isnan(b))) return true;
    return std::abs(a - b) <= noise_ * std::max(scale_, std::min(std::abs(a), std::abs(b)));
  }

  bool for_all(const std::function<bool(std::int64_t)>& holds) const {
    for (std::int64_t i = first_; i <= last_; ++i) {
      if (differing_[i] && !holds(i)) return false;
    }
    return true;
  }

  bool is_moved_by(std::int64_t move) const {
    std::int64_t witnesses = 0;
    const bool holds = for_all([&](std::int64_t i) {
      if (i - move < 0 || i - move >= size_) return true;
      ++witnesses;
      return agree(ours_.number(i), theirs_.number(i - move));
    });
    return holds && witnesses >= kFewestForPattern && 2 * witnesses > count_;
  }

  const ArrayView& ours_;
  const ArrayView& theirs_;
  std::int64_t size_;
  double noise_;
  Value scale_;
  std::vector<bool> differing_;
  std::int64_t count_ = 0;
  std::int64_t first_ = 0;
  std::int64_t last_ = 0;
  /// Between differing elements, if it is always the same; else 0.
  std::int64_t gap_ = 0;
};

}  // namespace

Difference find_difference(const ArrayView& ours, const ArrayView& theirs,
                           std::optional<std::int64_t> known_wrong) {
  if (is_complex(ours.dtype) || is_complex(theirs.dtype)) {
    if (known_wrong) {
      const bool real_parts_agree =
          ours.parts().number(2 * *known_wrong) == theirs.parts().number(2 * *known_wrong);
      known_wrong = 2 * *known_wrong + (real_parts_agree ? 1 : 0);
    }
    return find_difference(ours.parts(), theirs.parts(), known_wrong);
  }
  Difference found{.size = std::min(ours.size(), theirs.size()),
                   .in_shape = ours.shape != theirs.shape};
  if (found.in_shape) {
    found.patterns.push_back(
        fmt::format("shape {} against {}", shape_text(ours.shape), shape_text(theirs.shape)));
  }
  if (ours.dtype == theirs.dtype &&
      std::memcmp(ours.data, theirs.data, found.size * size_of(ours.dtype)) == 0) {
    return found;
  }

  ArrayPair pair(ours, theirs);
  pair.locate();
  const bool misses_the_fault = known_wrong && !pair.differs(*known_wrong);
  if ((pair.count() == 0 || misses_the_fault) && pair.count_rounding_too()) {
    found.is_rounding = !known_wrong;
    pair.locate();
  }
  found.count = pair.count();
  if (found.count == 0) return found;

  const auto pair_at = [&](std::int64_t position) {
    return ElementPair{unravel(position, ours.shape), ours.element_text(position),
                       theirs.element_text(position), pair.differs(position)};
  };
  const std::int64_t first =
      known_wrong && pair.differs(*known_wrong) ? *known_wrong : pair.first();
  found.first = pair_at(first);
  const std::int64_t end = std::min(found.size, first + kNeighbours + 1);
  for (std::int64_t i = std::max<std::int64_t>(0, first - kNeighbours); i < end; ++i) {
    found.neighbours.push_back(pair_at(i));
  }
  found.patterns.push_back(pair.place_pattern(ours.shape));
  if (std::string values = pair.value_pattern(); !values.empty()) {
    found.patterns.push_back(std::move(values));
  }
  return found;
}

}  // namespace bench
