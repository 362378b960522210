#pragma once

#include "kernels/search/cuda/neighbor.cuh"
#include "kernels/search/cuda/points.cuh"

namespace bench::search::gpu {

/// The keys `key_at(0)` to `key_at(count - 1)`, spread over a warp. Most lists are short, so the
/// first few keys of each lane stay in registers.
template <class KeyAt>
class WarpKeys {
 public:
  __device__ WarpKeys(int count, KeyAt key_at) : count_(count), key_at_(key_at) {
#pragma unroll
    for (int i = 0; i < kHeld; ++i) {
      const int index = i * kWarpSize + lane_index();
      held_[i] = index < count ? key_at(index) : 0;
    }
  }

  /// `least` must be positive.
  __device__ int count_reaching(unsigned least) const {
    int reaching = 0;
    for_each([&](unsigned key) { reaching += key >= least; });
    return cuda::warp_count(reaching);
  }

  /// 0 if there are fewer than k.
  __device__ unsigned kth_largest(int k) const {
    unsigned kth = 0;
    if (k == 1) {
      for_each([&](unsigned key) { kth = max(kth, key); });
      return cuda::warp_max(kth);
    }
    for (unsigned bit = 0x80000000; bit != 0; bit >>= 1) {
      const int reaching = count_reaching(kth | bit);
      if (reaching >= k) kth |= bit;
      if (reaching == k) return smallest_reaching(kth);
    }
    return kth;
  }

 private:
  static constexpr int kHeld = 2;

  template <class Visit>
  __device__ void for_each(Visit visit) const {
    for (const unsigned key : held_) visit(key);
    if (count_ <= kHeld * kWarpSize) return;
    for (int i = kHeld * kWarpSize + lane_index(); i < count_; i += kWarpSize) visit(key_at_(i));
  }

  __device__ unsigned smallest_reaching(unsigned least) const {
    unsigned smallest = ~0U;
    for_each([&](unsigned key) { smallest = key >= least ? min(smallest, key) : smallest; });
    return cuda::warp_min(smallest);
  }

  int count_;
  KeyAt key_at_;
  unsigned held_[kHeld];
};

}  // namespace bench::search::gpu
