// The plain algorithm: for each query, walk the training rows and keep the k nearest in order.
#include <algorithm>
#include <limits>
#include <vector>

#include "harness/core/registry.hpp"
#include "workloads/knn/plain_distance.hpp"
#include "workloads/knn/workload.hpp"

namespace bench::knn {
namespace {

template <class T>
class Serial final : public Kernel {
 public:
  explicit Serial(const Problem& problem)
      : sizes_(sizes_of(problem)), distances_(sizes_.k), votes_(sizes_.k) {}

  void run(const Call& call) override {
    const Data<T> data = data_of<T>(call);
    for (std::int64_t query = 0; query < sizes_.query_size; ++query) {
      std::int64_t* const neighbors = data.neighbors + query * sizes_.k;
      find_nearest(data.train, data.queries + query * sizes_.dim, neighbors);
      data.predictions[query] = vote(data.labels, neighbors);
      for (std::int64_t rank = 0; data.scores != nullptr && rank < sizes_.k; ++rank) {
        data.scores[query * sizes_.k + rank] = score_of(distances_[rank], sizes_.metric);
      }
    }
  }

 private:
  void find_nearest(const T* train, const T* query, std::int64_t* neighbors) {
    std::ranges::fill(distances_, std::numeric_limits<T>::infinity());
    for (std::int64_t row = 0; row < sizes_.train_size; ++row) {
      const T distance = plain_distance(query, train + row * sizes_.dim, sizes_);
      if (distance >= distances_.back()) continue;
      // Stopping at an equal distance leaves the lower row in front.
      std::int64_t rank = sizes_.k - 1;
      for (; rank > 0 && distance < distances_[rank - 1]; --rank) {
        distances_[rank] = distances_[rank - 1];
        neighbors[rank] = neighbors[rank - 1];
      }
      distances_[rank] = distance;
      neighbors[rank] = row;
    }
  }

  std::int64_t vote(const std::int64_t* labels, const std::int64_t* neighbors) {
    for (std::int64_t rank = 0; rank < sizes_.k; ++rank) votes_[rank] = labels[neighbors[rank]];
    std::ranges::sort(votes_);
    std::int64_t winner = 0;
    std::int64_t most = 0;
    for (auto first = votes_.begin(); first != votes_.end();) {
      const auto last = std::upper_bound(first, votes_.end(), *first);
      if (last - first > most) {
        most = last - first;
        winner = *first;
      }
      first = last;
    }
    return winner;
  }

  Sizes sizes_;
  std::vector<T> distances_;
  std::vector<std::int64_t> votes_;
};

const Registration kSerial(Implementation{.workload = "knn",
                                          .name = "serial",
                                          .device = "cpu",
                                          .summary = "one query at a time, with a sorted queue",
                                          .setup = setup_by_precision<Serial>});

}  // namespace
}  // namespace bench::knn
