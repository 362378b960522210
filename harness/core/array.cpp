#include "harness/core/array.hpp"

#include <algorithm>
#include <cstring>

#include "harness/core/error.hpp"
#include "harness/core/text.hpp"

namespace bench {
namespace {

std::int64_t checked_product(const Shape& shape, std::int64_t product) {
  if (std::ranges::count(shape, 0) > 0) return 0;
  for (const std::int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(product, extent, &product)) {
      throw UsageError("no array can have the shape " + shape_text(shape));
    }
  }
  return product;
}

}  // namespace

std::string shape_text(const Shape& shape) {
  std::vector<std::string> extents;
  for (const std::int64_t extent : shape) extents.push_back(std::to_string(extent));
  return "[" + join(extents, ", ") + "]";
}

Shape unravel(std::int64_t position, const Shape& shape) {
  Shape index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; position /= shape[axis]) {
    index[axis] = position % shape[axis];
  }
  return index;
}

std::int64_t ArraySpec::size() const { return checked_product(shape, 1); }

std::int64_t ArraySpec::bytes() const { return checked_product(shape, size_of(dtype)); }

long double ArrayView::number(std::int64_t position) const {
  if (is_native(dtype)) {
    return with_type(dtype, [&]<class T>() -> long double { return as<T>()[position]; });
  }
  double value = 0;
  to_doubles(dtype, address_of(position), 1, &value);
  return value;
}

ArrayView ArrayView::parts() const {
  ArrayView reals = *this;
  reals.dtype = part_type(dtype);
  if (is_complex(dtype)) reals.shape.push_back(2);
  return reals;
}

bool ArrayView::is_poison(std::int64_t position) const {
  const std::span element(static_cast<const unsigned char*>(address_of(position)), size_of(dtype));
  return info_of(dtype).poison_is_distinct &&
         std::ranges::count(element, poison_byte(dtype)) == size_of(dtype);
}

std::string ArrayView::element_text(std::int64_t position) const {
  if (is_poison(position)) return "nothing (never written)";
  if (is_complex(dtype)) {
    const std::string imaginary = parts().element_text(2 * position + 1);
    return parts().element_text(2 * position) + (imaginary[0] == '-' ? "" : "+") + imaginary + "i";
  }
  const long double value = number(position);
  if (dtype == DType::f64) return exact_text(static_cast<double>(value));
  if (is_float(dtype)) return exact_text(static_cast<float>(value));
  if (dtype == DType::boolean && value <= 1) return value == 1 ? "true" : "false";
  return value < 0 ? std::to_string(static_cast<std::int64_t>(value))
                   : std::to_string(static_cast<std::uint64_t>(value));
}

void ArrayView::require_type(DType wanted) const {
  if (wanted != dtype) {
    throw std::logic_error("an array of " + to_string(dtype) + " was read as " + to_string(wanted));
  }
}

Array::Array(const ArraySpec& spec) : Array(spec, std::make_shared<SharedMemory>(spec.bytes())) {}

Array::Array(const ArraySpec& spec, std::shared_ptr<SharedMemory> memory)
    : ArrayView(spec, memory->data()), memory_(std::move(memory)) {}

Array Array::clone() const {
  Array copy(dtype, shape);
  std::memcpy(copy.data, data, bytes());
  return copy;
}

ArraySpecs specs_of(const Arrays& arrays) {
  ArraySpecs specs;
  for (const auto& [name, array] : arrays) specs.set(name, {array.dtype, array.shape});
  return specs;
}

ArrayViews views_of(const Arrays& arrays) {
  ArrayViews views;
  for (const auto& [name, array] : arrays)
    views.set(name, {{array.dtype, array.shape}, array.data});
  return views;
}

Arrays allocate(const ArraySpecs& specs) {
  Arrays arrays;
  for (const auto& [name, spec] : specs) arrays.set(name, Array(spec));
  return arrays;
}

double total_bytes(const ArraySpecs& specs) {
  double total = 0;
  for (const auto& [name, spec] : specs) {
    double bytes = size_of(spec.dtype);
    for (const std::int64_t extent : spec.shape) bytes *= extent;
    total += bytes;
  }
  return total;
}

}  // namespace bench
