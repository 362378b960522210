#include "harness/define/inputs.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "harness/core/text.hpp"
#include "harness/data/array_file.hpp"
#include "harness/data/generate.hpp"
#include "harness/define/given.hpp"

namespace bench::own {
namespace {

/// A text file is always read as a table, so a column or a single cell stands for a lower rank.
Shape shape_at_rank(const Array& array, std::size_t rank) {
  const Shape& shape = array.shape;
  if (rank == 0 && array.size() == 1) return {};
  if (rank == 1 && shape.size() == 2 && (shape[0] == 1 || shape[1] == 1)) return {array.size()};
  return shape;
}

/// The whole value of `name` at which a formula that is linear in it gives `extent`.
std::optional<std::int64_t> solve(const Formula& formula, Params params, const std::string& name,
                                  std::int64_t extent) {
  const auto at = [&](double value) {
    params.set(name, value);
    return formula(params);
  };
  const double root = std::round(1 + (extent - at(1)) / (at(2) - at(1)));
  if (!(root >= 0 && root <= 0x1p53) || at(root) != extent) return std::nullopt;
  return static_cast<std::int64_t>(root);
}

/// Long double holds every 64-bit integer.
template <class T>
bool fits(long double value) {
  using Limits = std::numeric_limits<T>;
  if constexpr (std::is_floating_point_v<T>) {
    return !std::isfinite(value) || std::abs(value) <= Limits::max();
  } else {
    return value >= Limits::min() && value <= Limits::max() && value == std::trunc(value);
  }
}

template <class T>
Array draw_as(Distribution::Kind kind, double first, double second, const Shape& shape,
              Random random) {
  if constexpr (std::is_integral_v<T>) {
    const auto low = static_cast<std::int64_t>(first);
    const auto span = static_cast<std::int64_t>(second - first);
    return generate<T>(shape, [=](std::int64_t i) { return low + random.below(span, i); });
  } else if (kind == Distribution::Kind::normal) {
    return generate<T>(shape, [=](std::int64_t i) { return first + second * random.normal(i); });
  } else {
    const T highest = std::nextafter(static_cast<T>(second), static_cast<T>(first));
    return generate<T>(shape, [=](std::int64_t i) {
      return std::min(static_cast<T>(first + (second - first) * random.uniform(i)), highest);
    });
  }
}

}  // namespace

Array read_one(const std::string& name, const std::string& source) {
  const Arrays arrays = read_input(name, source);
  if (!arrays.contains(name)) throw UsageError(source + " holds nested lists, not one array");
  return arrays.at(name);
}

void follow_given_shapes(const Definition& definition, Request& request) {
  std::vector<std::string> decided;
  // Two rounds, since one extent's parameter may be needed to solve another's.
  for (int round = 0; round < 2; ++round) {
    for (const auto& [name, array] : request.given) {
      const std::vector<Formula>& formulas = definition.inputs.at(name).shape;
      const Shape shape = shape_at_rank(array, formulas.size());
      if (shape.size() != formulas.size()) {
        throw BadInput(name, "has shape " + shape_text(shape) + ", and the config gives it " +
                                 std::to_string(formulas.size()) + " axes");
      }
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        std::vector<std::string> open = formulas[axis].names();
        std::erase_if(open,
                      [&](const std::string& p) { return std::ranges::count(decided, p) > 0; });
        if (open.size() != 1) continue;
        if (const auto value = solve(formulas[axis], request.params, open[0], shape[axis])) {
          follow_input(request, open[0], *value, name);
          decided.push_back(open[0]);
        }
      }
    }
  }
  for (const auto& [name, input] : definition.inputs) {
    for (const Formula& extent : input.shape) {
      for (const std::string& param : extent.names()) {
        if (request.params.contains(param)) continue;
        throw extent.source().error(param + R"( does not follow from the file; add it to "set")");
      }
    }
  }
}

Array conform(const std::string& name, const Array& array, const ArraySpec& spec) {
  if (shape_at_rank(array, spec.shape.size()) != spec.shape) {
    throw BadInput(name, "has shape " + shape_text(array.shape) + ", and this case needs " +
                             shape_text(spec.shape));
  }
  if (array.dtype == spec.dtype) {
    Array same = array;
    same.shape = spec.shape;
    return same;
  }
  return with_type(spec.dtype, [&]<class Target>() {
    return with_type(array.dtype, [&]<class Source>() {
      const Source* const values = array.as<Source>();
      return generate<Target>(spec.shape, [&](std::int64_t i) {
        if (fits<Target>(values[i])) return values[i];
        throw bad_element(name, array, i, ", which " + to_string(spec.dtype) + " cannot hold");
      });
    });
  });
}

Array draw(const Distribution& distribution, const Params& params, const ArraySpec& spec,
           Random random) {
  const double first = distribution.first(params), second = distribution.second(params);
  if (spec.size() == 0) return Array(spec);
  const JsonNode& source = distribution.second.source();
  const bool is_uniform = distribution.kind == Distribution::Kind::uniform;
  if (is_uniform ? second <= first : second < 0) {
    throw source.error(is_uniform ? "the high end must be above the low one"
                                  : "a standard deviation cannot be negative");
  }
  return with_type(spec.dtype, [&]<class T>() {
    const bool is_held = std::is_integral_v<T> ? fits<T>(first) && fits<T>(second - 1.0L) &&
                                                     std::max(-first, second) < 0x1p62
                                               : fits<T>(first) && fits<T>(second);
    if (!is_held) {
      throw source.error("cannot draw " + to_string(spec.dtype) + " values with " +
                         exact_text(first) + " and " + exact_text(second));
    }
    return draw_as<T>(distribution.kind, first, second, spec.shape, random);
  });
}

}  // namespace bench::own
