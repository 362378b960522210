#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "harness/core/dtype.hpp"
#include "harness/core/named.hpp"
#include "harness/core/shared_memory.hpp"

namespace bench {

inline constexpr std::size_t kMaxRank = 32;

using Shape = std::vector<std::int64_t>;

/// "[3, 4]", for a shape or an index.
std::string shape_text(const Shape& shape);

/// The row-major index of the element at `position`.
Shape unravel(std::int64_t position, const Shape& shape);

/// What an array is, without its data. All arrays are row-major and dense.
struct ArraySpec {
  DType dtype = DType::f32;
  Shape shape;

  /// Both throw UsageError where the count does not fit in 63 bits.
  std::int64_t size() const;
  std::int64_t bytes() const;

  bool operator==(const ArraySpec&) const = default;
};

/// Someone else's array, on the host or on a device.
struct ArrayView : ArraySpec {
  void* data = nullptr;

  ArrayView() = default;
  ArrayView(ArraySpec spec, void* elements) : ArraySpec(std::move(spec)), data(elements) {}

  template <class T>
  T* as() const {
    require_type(dtype_of<T>());
    return static_cast<T*>(data);
  }

  /// For host arrays.
  template <class T>
  std::span<T> values() const {
    return {as<T>(), static_cast<std::size_t>(size())};
  }
  void* address_of(std::int64_t position) const {
    return static_cast<std::byte*>(data) + position * size_of(dtype);
  }
  /// One element, exactly, of any type but a complex one. to_doubles is quicker for many.
  long double number(std::int64_t position) const;
  /// A complex array as a real one with a last axis of 2. Any other array as it is.
  ArrayView parts() const;
  /// Whether the element is certainly as it was before the call; see TypeInfo::poison.
  bool is_poison(std::int64_t position) const;
  /// The element's exact value, or "nothing (never written)" for poison.
  std::string element_text(std::int64_t position) const;

 private:
  void require_type(DType wanted) const;
};

/// A host array in shared memory, zeroed at first. Copies share the elements.
class Array : public ArrayView {
 public:
  explicit Array(const ArraySpec& spec);
  Array(DType type, Shape extents) : Array(ArraySpec{type, std::move(extents)}) {}
  Array(const ArraySpec& spec, std::shared_ptr<SharedMemory> memory);

  Array clone() const;
  const SharedMemory& memory() const { return *memory_; }

 private:
  std::shared_ptr<SharedMemory> memory_;
};

using ArraySpecs = Named<ArraySpec>;
using ArrayViews = Named<ArrayView>;
using Arrays = Named<Array>;

ArraySpecs specs_of(const Arrays& arrays);
ArrayViews views_of(const Arrays& arrays);
Arrays allocate(const ArraySpecs& specs);

/// A double, so that an absurd size is still a figure to show.
double total_bytes(const ArraySpecs& specs);

}  // namespace bench
