#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "harness/core/array.hpp"
#include "harness/core/device.hpp"
#include "harness/worker/fence.hpp"
#include "harness/worker/tripwire.hpp"

namespace bench {

/// An array on a device, between two fences that no implementation may touch.
class FencedArray {
 public:
  FencedArray(Device& device, const ArraySpec& spec, Fence fence);

  const ArrayView& view() const { return view_; }

  /// The position of an element outside the array that was written: negative, or past the end.
  std::optional<std::int64_t> first_stray_write() const;
  /// The same for any access to a fence of pages. Where nothing was written, it was a read.
  std::optional<std::int64_t> first_stray_read() const;

  /// The position of the first element whose bits are not those of `host`.
  std::optional<std::int64_t> first_difference(const ArrayView& host) const;

 private:
  std::int64_t position_of(std::int64_t byte) const;

  Device* device_;
  std::int64_t bytes_before_ = 0;
  std::int64_t bytes_after_ = 0;
  std::shared_ptr<std::byte> memory_;
  ArrayView view_;
  std::unique_ptr<Tripwire> pages_;
};

}  // namespace bench
