#pragma once

#include <algorithm>
#include <atomic>
#include <limits>
#include <thread>

#include "kernels/cpu/memory.hpp"
#include "kernels/search/cpu/task.hpp"

namespace bench::search::cpu {

template <class T>
struct Neighbor {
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
      : k_(k),
        is_shared_(is_shared),
        worst_(capacity),
        heads_(capacity),
        entries_(capacity * room(k)) {}

  /// The query that the first queue belongs to.
  std::int64_t first() const { return first_; }
  void start_at(std::int64_t query) { first_ = query; }

  void clear(Range queries) {
    std::fill_n(&worst_[queries.first - first_], queries.count, std::numeric_limits<T>::infinity());
    std::fill_n(&head_of(queries.first), queries.count, Head());
  }

  /// No less than the k-th distance. It only falls, so a stale value will do.
  T worst(std::int64_t query) const {
    return std::atomic_ref(worst_[query - first_]).load(std::memory_order_relaxed);
  }

  /// True if the queue took it.
  [[gnu::always_inline]] bool offer(std::int64_t query, Neighbor<T> neighbor) {
    if (loses(query, neighbor)) return false;
    if (!is_shared_) return insert(query, neighbor);
    const std::atomic_ref lock(head_of(query).is_locked);
    while (lock.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
    const bool taken = insert(query, neighbor);
    lock.store(false, std::memory_order_release);
    return taken;
  }

  /// Marks a query that got its answer without its queue.
  void bypass(std::int64_t query) { head_of(query).is_bypassed = true; }

  /// Writes the k rows, nearest first, and any `distances`, unless the query was bypassed. The
  /// queue is spent.
  void finish(std::int64_t query, std::int64_t* rows, T* distances) {
    const Head& head = head_of(query);
    if (head.is_bypassed) return;
    Neighbor<T>* const entries = entries_of(query);
    if (k_ > kLongestSorted) {
      const std::int64_t kept = std::min(k_, head.size);
      std::nth_element(entries, entries + kept, entries + head.size);
      std::sort(entries, entries + kept);
    }
    for (std::int64_t i = 0; i < k_; ++i) rows[i] = i < head.size ? entries[i].row : kNoRow;
    if (distances == nullptr) return;
    for (std::int64_t i = 0; i < k_; ++i) {
      distances[i] = i < head.size ? entries[i].distance : std::numeric_limits<T>::infinity();
    }
  }

 private:
  struct Head {
    std::int64_t size = 0;
    std::int64_t worst_row = 0;
    bool is_locked = false;
    bool is_bypassed = false;
  };

  /// A short queue is kept sorted. A long one piles up in any order, and is cut back to k when it
  /// has doubled, which costs far less than a heap. In both, entry k - 1 is the one to beat.
  static constexpr std::int64_t kLongestSorted = 32;
  static std::int64_t room(std::int64_t k) { return k > kLongestSorted ? 2 * k : k; }

  Head& head_of(std::int64_t query) const { return heads_[query - first_]; }
  Neighbor<T>* entries_of(std::int64_t query) const {
    return &entries_[(query - first_) * room(k_)];
  }

  /// Takes no lock, for which threads would queue up where many rows tie. The row that it reads
  /// may be newer than the distance, but then the neighbour has lost either way.
  bool loses(std::int64_t query, Neighbor<T> neighbor) const {
    const T distance = std::atomic_ref(worst_[query - first_]).load(std::memory_order_acquire);
    if (neighbor.distance != distance) return neighbor.distance > distance;
    return neighbor.row > std::atomic_ref(head_of(query).worst_row).load(std::memory_order_relaxed);
  }

  [[gnu::always_inline]] bool insert(std::int64_t query, Neighbor<T> neighbor) {
    Head& head = head_of(query);
    Neighbor<T>* const entries = entries_of(query);
    const Neighbor<T>& last = entries[k_ - 1];
    if (head.size >= k_ && !(neighbor < last)) return false;
    if (k_ > kLongestSorted) {
      entries[head.size++] = neighbor;
      if (head.size != k_ && head.size != 2 * k_) return true;
      std::nth_element(entries, entries + k_ - 1, entries + head.size);
      head.size = k_;
    } else {
      head.size = std::min(head.size + 1, k_);
      std::int64_t place = head.size - 1;
      for (; place > 0 && neighbor < entries[place - 1]; --place) {
        entries[place] = entries[place - 1];
      }
      entries[place] = neighbor;
      if (head.size < k_) return true;
    }
    std::atomic_ref(head.worst_row).store(last.row, std::memory_order_relaxed);
    std::atomic_ref(worst_[query - first_]).store(last.distance, std::memory_order_release);
    return true;
  }

  std::int64_t k_;
  bool is_shared_;
  std::int64_t first_ = 0;
  /// Apart from the heads, because all threads read it and it changes less often.
  bench::cpu::Buffer<T> worst_;
  bench::cpu::Buffer<Head> heads_;
  bench::cpu::Buffer<Neighbor<T>> entries_;
};

}  // namespace bench::search::cpu
