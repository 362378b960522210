#pragma once

#include "workloads/cosine/workload.hpp"
#include "workloads/support/search_options.hpp"

namespace bench::cosine {

/// The search library, on either device. Building the index is part of the timed call. It leaves
/// `match_id` to the class that derives from it.
template <class T>
class ByIndex : public Kernel {
 public:
  std::string path() const override { return index_ ? std::string(index_->path()) : ""; }

 protected:
  ByIndex(const Problem& problem, std::optional<int> gpu) : sizes_(sizes_of(problem)) {
    if (count() == 0) return;
    const auto pairs = sizes_.among == Among::all ? search::Pairs::others : search::Pairs::earlier;
    index_.emplace(search::kScalarOf<T>, count(), sizes_.dim,
                   search_options(problem, gpu, search::Metric::cosine, pairs));
    index_->reserve(count(), 1);
  }

  std::int64_t count() const { return sizes_.count; }

  void find_matches(const Data<T>& data, void* stream) {
    if (!index_) return;
    const search::Table vectors(data.vectors, count(), sizes_.dim);
    index_->build(vectors, stream);
    const search::Answers answers{data.match, data.similarity};
    index_->search(vectors, 1, answers, stream);
  }

 private:
  Sizes sizes_;
  /// Empty without vectors.
  std::optional<search::Index> index_;
};

}  // namespace bench::cosine
