#include "harness/worker/fenced_array.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/math.hpp"

namespace bench {
namespace {

/// A page, which also keeps the array as aligned as its allocation.
constexpr std::int64_t kFenceBytes = 4096;
/// A multiple of any page size, and wide enough for a kernel that strays by whole rows.
constexpr std::int64_t kPageFenceBytes = 256 << 10;
/// That of the widest vector.
constexpr std::int64_t kAlignment = 64;
/// Neither 0, -1 nor the outputs' poison, which a stray write might well hold.
constexpr unsigned char kFenceByte = 0xFD;
constexpr std::int64_t kStagingBytes = 16 << 20;

}  // namespace

FencedArray::FencedArray(Device& device, const ArraySpec& spec, Fence fence) : device_(&device) {
  const std::int64_t bytes = spec.bytes();
  const std::int64_t whole_pages = round_up(bytes, page_bytes());
  if (fence == Fence::bytes) {
    bytes_before_ = bytes_after_ = kFenceBytes;
  } else if (fence == Fence::page_before) {
    bytes_before_ = kPageFenceBytes;
    bytes_after_ = kFenceBytes;
  } else if (fence != Fence::none) {
    const std::int64_t padded = fence == Fence::page_after ? bytes : round_up(bytes, kAlignment);
    bytes_before_ = page_bytes() + whole_pages - padded;
    bytes_after_ = padded - bytes + kPageFenceBytes;
  }
  const std::int64_t total = bytes_before_ + bytes + bytes_after_;
  memory_ = device.allocate(total);
  view_ = {spec, memory_.get() + bytes_before_};
  device.fill(memory_.get(), kFenceByte, total);
  if (fence == Fence::bytes || fence == Fence::none) return;
  std::byte* const pages =
      memory_.get() + (fence == Fence::page_before ? 0 : total - kPageFenceBytes);
  pages_ = std::make_unique<Tripwire>(pages, kPageFenceBytes, Tripwire::Access::any);
}

std::int64_t FencedArray::position_of(std::int64_t byte) const {
  const std::int64_t size = size_of(view_.dtype);
  return byte >= 0 ? byte / size : -ceil_div(-byte, size);
}

std::optional<std::int64_t> FencedArray::first_stray_write() const {
  // Reading untouched pages would set off their own wire.
  if (pages_ && pages_->touched() == nullptr) return std::nullopt;
  for (const auto& [start, bytes] :
       {std::pair(view_.bytes(), bytes_after_), std::pair(-bytes_before_, bytes_before_)}) {
    std::vector<unsigned char> fence(bytes);
    device_->download(fence.data(), memory_.get() + bytes_before_ + start, bytes);
    const auto touched = std::ranges::find_if(fence, [](auto byte) { return byte != kFenceByte; });
    if (touched != fence.end()) return position_of(start + (touched - fence.begin()));
  }
  return std::nullopt;
}

std::optional<std::int64_t> FencedArray::first_stray_read() const {
  if (!pages_ || pages_->touched() == nullptr) return std::nullopt;
  return position_of(pages_->touched() - static_cast<const std::byte*>(view_.data));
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
