#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "harness/core/array.hpp"
#include "harness/core/device.hpp"

namespace bench {

/// An array on a device, between two runs of guard bytes that no implementation may touch.
class FencedArray {
 public:
  /// Without fences the allocation is exact, which a memory checker needs.
  FencedArray(Device& device, const ArraySpec& spec, bool fenced);

  const ArrayView& view() const { return view_; }

  /// The position of an element outside the array that was written: negative, or past the end.
  std::optional<std::int64_t> first_stray_write() const;

  /// The position of the first element whose bits are not those of `host`.
  std::optional<std::int64_t> first_difference(const ArrayView& host) const;

 private:
  Device* device_;
  std::int64_t fence_bytes_;
  std::shared_ptr<std::byte> memory_;
  ArrayView view_;
};

}  // namespace bench
