#include "harness/worker/fenced_array.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

namespace bench {
namespace {

/// A page, which also keeps the array as aligned as its allocation.
constexpr std::int64_t kFenceBytes = 4096;
/// Neither 0, -1 nor the outputs' poison, which a stray write might well hold.
constexpr unsigned char kFenceByte = 0xFD;
constexpr std::int64_t kStagingBytes = 16 << 20;

}  // namespace

FencedArray::FencedArray(Device& device, const ArraySpec& spec, bool fenced)
    : device_(&device),
      fence_bytes_(fenced ? kFenceBytes : 0),
      memory_(device.allocate(spec.bytes() + 2 * fence_bytes_)),
      view_(spec, memory_.get() + fence_bytes_) {
  device.fill(memory_.get(), kFenceByte, spec.bytes() + 2 * fence_bytes_);
}

std::optional<std::int64_t> FencedArray::first_stray_write() const {
  std::vector<unsigned char> fence(fence_bytes_);
  for (const std::int64_t start : {view_.bytes(), -fence_bytes_}) {
    device_->download(fence.data(), memory_.get() + fence_bytes_ + start, fence_bytes_);
    const auto touched = std::ranges::find_if(fence, [](auto byte) { return byte != kFenceByte; });
    if (touched != fence.end()) {
      return start / size_of(view_.dtype) + (touched - fence.begin()) / size_of(view_.dtype);
    }
  }
  return std::nullopt;
}

std::optional<std::int64_t> FencedArray::first_difference(const ArrayView& host) const {
  const std::int64_t bytes = view_.bytes();
  std::vector<std::byte> staging(device_->is_host() ? 0 : std::min(bytes, kStagingBytes));
  for (std::int64_t start = 0; start < bytes; start += kStagingBytes) {
    const std::int64_t count = std::min(kStagingBytes, bytes - start);
    const std::byte* held = static_cast<const std::byte*>(view_.data) + start;
    if (!device_->is_host()) {
      device_->download(staging.data(), held, count);
      held = staging.data();
    }
    const std::byte* const wanted = static_cast<const std::byte*>(host.data) + start;
    if (std::memcmp(held, wanted, count) != 0) {
      const std::int64_t byte = start + (std::mismatch(held, held + count, wanted).first - held);
      return byte / size_of(view_.dtype);
    }
  }
  return std::nullopt;
}

}  // namespace bench
