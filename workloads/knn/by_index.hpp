#pragma once

#include "workloads/knn/workload.hpp"
#include "workloads/support/search_options.hpp"

namespace bench::knn {

/// The search library, on either device. Building the index is part of the timed call.
template <class T>
class ByIndex : public Kernel {
 public:
  explicit ByIndex(const Problem& problem, std::optional<int> gpu = std::nullopt)
      : sizes_(sizes_of(problem)),
        index_(search::kScalarOf<T>, sizes_.train_size, sizes_.dim,
               search_options(problem, gpu, sizes_.metric)) {
    index_.reserve(sizes_.query_size, sizes_.k);
  }

  void run(const Call& call) override {
    const Data<T> data = data_of<T>(call);
    const search::Answers answers{data.neighbors, data.scores, data.labels, data.predictions};
    index_.build(search::Table(data.train, sizes_.train_size, sizes_.dim), call.stream);
    index_.search(search::Table(data.queries, sizes_.query_size, sizes_.dim), sizes_.k, answers,
                  call.stream);
  }

  std::string path() const override { return std::string(index_.path()); }

 private:
  Sizes sizes_;
  search::Index index_;
};

}  // namespace bench::knn
