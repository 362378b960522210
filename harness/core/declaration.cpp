#include "harness/core/declaration.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <limits>

#include "harness/core/text.hpp"

namespace bench {
namespace {

double extent_of(const Formula& formula, const Params& params, double most) {
  const double extent = formula(params);
  if (extent >= 0 && extent == std::trunc(extent) && extent <= most) return extent;
  throw formula.error(formula.text() + " comes to " + exact_text(extent) +
                      ", and an extent is a whole number from 0 to 2^53");
}

}  // namespace

ArraySpec ArrayDeclaration::spec(const Params& params, DType precision) const {
  ArraySpec array{.dtype = type.value_or(precision)};
  for (const Formula& formula : shape) {
    array.shape.push_back(static_cast<std::int64_t>(extent_of(formula, params, 0x1p53)));
  }
  return array;
}

double ArrayDeclaration::bytes(const Params& params, DType precision) const {
  double total = size_of(type.value_or(precision));
  for (const Formula& formula : shape) {
    total *= extent_of(formula, params, std::numeric_limits<double>::max());
  }
  return total;
}

DType precision_of(const ArrayDeclarations& arrays, const Arrays& inputs) {
  for (const auto& [name, array] : arrays) {
    if (!array.type && inputs.contains(name)) return inputs.at(name).dtype;
  }
  return DType::f32;
}

Arrays filled_parts(const ArrayDeclarations& arrays, const Arrays& outputs) {
  Arrays filled = outputs;
  for (auto& [name, output] : filled) {
    const std::string& counter = arrays.at(name).length;
    if (counter.empty()) continue;
    const long double length = outputs.at(counter).number(0);
    output.shape.at(0) = std::clamp<long double>(length, 0, output.shape.at(0));
  }
  return filled;
}

Params with_constants(Params params, DType precision) {
  params.set("u", unit_roundoff(precision));
  params.set("float_bytes", size_of(precision));
  return params;
}

void require_plain_name(const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-';
  };
  if (name.empty() || name[0] == '-' || !std::ranges::all_of(name, is_plain)) {
    throw UsageError("'" + name + "' cannot be a name; use letters, digits, '_' and, inside, '-'");
  }
}

}  // namespace bench
