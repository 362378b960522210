#pragma once

#include "kernels/search/cuda/search.cuh"

namespace bench::search::gpu::small {

/// A lane's k best rows so far, as a heap in shared memory with the worst on top. The places of a
/// warp's lanes alternate, so lanes never share a bank, wherever in their heaps they are.
template <class T>
class LaneHeap {
 public:
  __device__ LaneHeap(Neighbor<T>* of_warp, int k) : places_(of_warp + lane_index()), k_(k) {
#pragma unroll 1
    for (int place = 0; place < k; ++place) places_[place * kWarpSize] = Neighbor<T>::none();
  }

  __device__ void offer(Neighbor<T> neighbor) const {
    if (neighbor < *places_) replace_top(neighbor, k_);
  }

  /// Best first. It is no heap afterwards.
  __device__ void sort() const {
#pragma unroll 1
    for (int size = k_ - 1; size > 0; --size) {
      const Neighbor<T> last = places_[size * kWarpSize];
      places_[size * kWarpSize] = *places_;
      replace_top(last, size);
    }
  }

 private:
  /// Counts in bytes, which saves a multiplication for each access.
  __device__ void replace_top(Neighbor<T> neighbor, int size) const {
    constexpr int kStep = kWarpSize * sizeof(Neighbor<T>);
    const auto at = [&](int offset) -> Neighbor<T>& {
      return *reinterpret_cast<Neighbor<T>*>(reinterpret_cast<std::byte*>(places_) + offset);
    };
    const int last = (size - 1) * kStep;
    int place = 0;
#pragma unroll 1
    for (int left = kStep; left <= last; left = 2 * place + kStep) {
      const int right = min(left + kStep, last);
      const Neighbor<T> first = at(left);
      const Neighbor<T> second = at(right);
      const bool goes_right = first < second;
      const Neighbor<T> worse = goes_right ? second : first;
      if (!(neighbor < worse)) break;
      at(place) = worse;
      place = goes_right ? right : left;
    }
    at(place) = neighbor;
  }

  Neighbor<T>* places_;
  int k_;
};

}  // namespace bench::search::gpu::small
