// k-nearest-neighbour classification, as an implementation sees it. T is float or double.
//
//   in   train[train_size, dim] T, labels[train_size] int64, queries[query_size, dim] T
//   out  neighbors[query_size, k] int64, predictions[query_size] int64,
//        scores[query_size, k] T if they are on
//
// Neighbours come nearest first. Equal distances go to the lowest row, and equal votes to the
// lowest class. Every value v is finite and 16 dim v^2 is too, so no squared distance overflows.
// For cosine, no norm underflows, and a zero vector has a similarity of 0 to every other.
#pragma once

#include <cstdint>

#include "bench/search.hpp"
#include "harness/core/implementation.hpp"

namespace bench::knn {

using search::Metric;

inline Metric metric_of(const Params& params) {
  // The driver of release 0.1 sends none.
  if (!params.contains("metric") || params.text("metric") == "euclidean") return Metric::euclidean;
  return params.text("metric") == "cosine" ? Metric::cosine : Metric::dot;
}

struct Sizes {
  /// At least k.
  std::int64_t train_size;
  /// May be 0.
  std::int64_t query_size;
  /// Both at least 1.
  std::int64_t dim;
  std::int64_t k;
  /// Labels lie in [0, classes). A user's labels can make this far larger than train_size.
  std::int64_t classes;
  Metric metric = Metric::euclidean;
};

inline Sizes sizes_of(const Problem& problem) {
  const Shape& train = problem.inputs.at("train").shape;
  return {.train_size = train[0],
          .query_size = problem.inputs.at("queries").shape[0],
          .dim = train[1],
          .k = problem.params.integer("k"),
          .classes = problem.params.integer("classes"),
          .metric = metric_of(problem.params)};
}

/// The arrays of a call. Can be passed to a CUDA kernel by value.
template <class T>
struct Data {
  const T* train;
  const std::int64_t* labels;
  const T* queries;
  std::int64_t* neighbors;
  std::int64_t* predictions;
  /// The squared distance, the similarity or the product. Null when they are off.
  T* scores = nullptr;
};

template <class T>
Data<T> data_of(const Call& call) {
  return {.train = call.input<T>("train"),
          .labels = call.input<std::int64_t>("labels"),
          .queries = call.input<T>("queries"),
          .neighbors = call.output<std::int64_t>("neighbors"),
          .predictions = call.output<std::int64_t>("predictions"),
          .scores = call.outputs.contains("scores") ? call.output<T>("scores") : nullptr};
}

}  // namespace bench::knn
