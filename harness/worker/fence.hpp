#pragma once

#include <array>
#include <string_view>

namespace bench {

/// What lies around each array in a worker.
enum class Fence {
  /// Guard bytes on both sides, which show writes.
  bytes,
  /// Nothing, as a memory checker needs.
  none,
  /// In host memory, pages that show reads too. They can begin only where a page does, so the array
  /// starts right after them, or ends right before them and loses its alignment, or ends as close
  /// to them as its alignment allows.
  page_before,
  page_after,
  page_after_aligned,
};

inline constexpr std::array<std::string_view, 5> kFenceNames{"bytes", "none", "page_before",
                                                             "page_after", "page_after_aligned"};

constexpr std::string_view name_of(Fence fence) { return kFenceNames[static_cast<int>(fence)]; }

constexpr Fence fence_named(std::string_view name) {
  for (std::size_t number = 0; number < kFenceNames.size(); ++number) {
    if (kFenceNames[number] == name) return static_cast<Fence>(number);
  }
  return Fence::bytes;
}

}  // namespace bench
