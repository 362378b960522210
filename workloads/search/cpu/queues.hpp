#pragma once

#include <algorithm>
#include <atomic>
#include <limits>
#include <thread>

#include "frameworks/cpu/memory.hpp"
#include "workloads/search/cpu/task.hpp"

namespace bench::search::cpu {

template <class T>
struct Neighbor {
  /// Squared.
  T distance;
  std::int64_t row;

  bool operator<(const Neighbor& other) const {
    return distance < other.distance || (distance == other.distance && row < other.row);
  }
};

/// The k nearest rows so far of each of a range of queries. What a queue ends with does not depend
/// on the order of the offers, so threads may share it.
template <class T>
class Queues {
 public:
  Queues(std::int64_t capacity, std::int64_t k, bool is_shared)
      : k_(k), is_shared_(is_shared), heads_(capacity), entries_(capacity * k) {}

  /// The query that the first queue belongs to.
  std::int64_t first() const { return first_; }
  void start_at(std::int64_t query) { first_ = query; }

  void clear(Range queries) { std::fill_n(&head_of(queries.first), queries.count, Head()); }

  /// The k-th distance. It only falls, so a stale value is still a bound.
  T worst(std::int64_t query) const {
    return std::atomic_ref(head_of(query).worst).load(std::memory_order_relaxed);
  }

  /// True if the queue took it.
  [[gnu::always_inline]] bool offer(std::int64_t query, Neighbor<T> neighbor) {
    if (neighbor.distance > worst(query)) return false;
    if (!is_shared_) return insert(query, neighbor);
    const std::atomic_ref lock(head_of(query).is_locked);
    while (lock.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
    const bool taken = insert(query, neighbor);
    lock.store(false, std::memory_order_release);
    return taken;
  }

  /// Marks a query that got its answer without its queue.
  void bypass(std::int64_t query) { head_of(query).is_bypassed = true; }

  /// Writes the k rows, nearest first, unless the query was bypassed. The queue is spent.
  void finish(std::int64_t query, std::int64_t* rows) {
    const Head& head = head_of(query);
    if (head.is_bypassed) return;
    Neighbor<T>* const entries = entries_of(query);
    if (is_heap()) std::sort(entries, entries + head.size);
    for (std::int64_t i = 0; i < k_; ++i) rows[i] = i < head.size ? entries[i].row : kNoRow;
  }

 private:
  struct Head {
    std::int64_t size = 0;
    T worst = std::numeric_limits<T>::infinity();
    bool is_locked = false;
    bool is_bypassed = false;
  };

  /// A short queue is kept sorted, a long one as a max-heap.
  bool is_heap() const { return k_ > 64; }

  Head& head_of(std::int64_t query) const { return heads_[query - first_]; }
  Neighbor<T>* entries_of(std::int64_t query) const { return &entries_[(query - first_) * k_]; }

  [[gnu::always_inline]] bool insert(std::int64_t query, Neighbor<T> neighbor) {
    Head& head = head_of(query);
    Neighbor<T>* const entries = entries_of(query);
    const Neighbor<T>& last = entries[is_heap() ? 0 : k_ - 1];
    if (head.size < k_) {
      ++head.size;
    } else if (!(neighbor < last)) {
      return false;
    } else if (is_heap()) {
      std::pop_heap(entries, entries + k_);
    }
    std::int64_t place = head.size - 1;
    for (; !is_heap() && place > 0 && neighbor < entries[place - 1]; --place) {
      entries[place] = entries[place - 1];
    }
    entries[place] = neighbor;
    if (is_heap()) std::push_heap(entries, entries + head.size);
    if (head.size == k_)
      std::atomic_ref(head.worst).store(last.distance, std::memory_order_relaxed);
    return true;
  }

  std::int64_t k_;
  bool is_shared_;
  std::int64_t first_ = 0;
  bench::cpu::Buffer<Head> heads_;
  bench::cpu::Buffer<Neighbor<T>> entries_;
};

}  // namespace bench::search::cpu
