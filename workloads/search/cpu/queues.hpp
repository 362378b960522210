#pragma once

#include <algorithm>
#include <atomic>
#include <limits>
#include <span>
#include <thread>

#include "frameworks/cpu/memory.hpp"
#include "workloads/search/cpu/task.hpp"

namespace bench::search::cpu {

/// The k nearest rows so far of each of a range of queries. What a queue ends with does not depend
/// on the order of the offers, so threads may share it.
template <class T>
class Queues {
 public:
  Queues(std::int64_t capacity, std::int64_t k, bool is_shared)
      : k_(k), is_shared_(is_shared), entries_(capacity * k), worst_(capacity), locks_(capacity) {}

  /// The query that the first queue belongs to.
  std::int64_t first() const { return first_; }
  void start_at(std::int64_t query) { first_ = query; }

  void clear(Range queries) {
    constexpr T kFar = std::numeric_limits<T>::infinity();
    std::fill_n(entries_of(queries.first), queries.count * k_, Neighbor<T>{kFar, kNoRow});
    std::fill_n(&worst_[queries.first - first_], queries.count, kFar);
  }

  /// The k-th distance. It only falls, so a stale value is still a bound.
  T worst(std::int64_t query) const {
    return std::atomic_ref(worst_[query - first_]).load(std::memory_order_relaxed);
  }

  /// True if the queue took it.
  bool offer(std::int64_t query, Neighbor<T> neighbor) {
    if (neighbor.distance > worst(query)) return false;
    if (!is_shared_) return insert(query, neighbor);
    const std::atomic_ref lock(locks_[query - first_]);
    while (lock.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
    const bool taken = insert(query, neighbor);
    lock.store(false, std::memory_order_release);
    return taken;
  }

  /// Nearest first. The queue takes no more offers.
  std::span<const Neighbor<T>> finish(std::int64_t query) {
    Neighbor<T>* const entries = entries_of(query);
    if (is_heap()) std::sort(entries, entries + k_);
    return {entries, static_cast<std::size_t>(k_)};
  }

 private:
  /// A short queue is kept sorted, a long one as a max-heap.
  bool is_heap() const { return k_ > 64; }

  Neighbor<T>* entries_of(std::int64_t query) const { return &entries_[(query - first_) * k_]; }

  bool insert(std::int64_t query, Neighbor<T> neighbor) {
    Neighbor<T>* const entries = entries_of(query);
    const Neighbor<T>& last = entries[is_heap() ? 0 : k_ - 1];
    if (!(neighbor < last)) return false;
    if (is_heap()) {
      std::pop_heap(entries, entries + k_);
      entries[k_ - 1] = neighbor;
      std::push_heap(entries, entries + k_);
    } else {
      std::int64_t place = k_ - 1;
      for (; place > 0 && neighbor < entries[place - 1]; --place) {
        entries[place] = entries[place - 1];
      }
      entries[place] = neighbor;
    }
    std::atomic_ref(worst_[query - first_]).store(last.distance, std::memory_order_relaxed);
    return true;
  }

  std::int64_t k_;
  bool is_shared_;
  std::int64_t first_ = 0;
  bench::cpu::Buffer<Neighbor<T>> entries_;
  bench::cpu::Buffer<T> worst_;
  bench::cpu::Buffer<bool> locks_;
};

}  // namespace bench::search::cpu
