#pragma once

#include "workloads/knn/exact/candidate.cuh"
#include "workloads/knn/exact/plan.cuh"
#include "workloads/knn/workload.hpp"

namespace bench::knn::exact {

/// The argument of every kernel.
template <class T>
struct Job {
  Data<T> data;
  Sizes sizes;
  Batch batch;
  Planner planner;
  /// [query of the batch][slice][k], where the plan has several slices.
  Candidate<T>* partial;
};

}  // namespace bench::knn::exact
