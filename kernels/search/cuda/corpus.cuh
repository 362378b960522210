#pragma once

#include <optional>

#include "kernels/search/cuda/frame.cuh"
#include "kernels/search/cuda/packed.cuh"
#include "kernels/search/engine.hpp"

namespace bench::search::gpu {

/// Writes the inverse_norm of each point.
template <class T>
void invert_norms(Points<T> points, std::int64_t count, T* scales, cudaStream_t stream);

/// The rows of an index, and what is derived from them. Each `make` does its work once for each
/// `reset`, so a search that does not need it does not pay for it.
template <class T>
class Corpus {
 public:
  Corpus(const CorpusShape& shape, const Options& options);

  void reset(const T* values);
  Points<T> rows() const { return rows_; }

  /// For cosine, the inverse_norm of each row. Else null.
  const T* scales() const { return scales_; }
  void make_scales(cudaStream_t stream);

  const Frame<T>& frame() const { return frame_; }
  void make_frame(cudaStream_t stream);

  /// Takes their memory, the first time.
  const Packed& packed_rows();
  void free_unmade_packed_rows();
  /// Makes the frame and the scales too.
  void make_packed_rows(cudaStream_t stream);

  /// Needs the frame, and for queries also the packed rows. Pads the points to a whole tile.
  void pack(Points<T> points, Side side, const Sample& chosen, const Packed& packed,
            cudaStream_t stream, T* scales = nullptr) const;

  ErrorBound error_bound(ErrorBound::Terms terms) const;

 private:
  Points<T> rows_;
  std::int64_t count_;
  double max_launch_ms_;
  Scratch memory_;
  Frame<T> frame_;
  T* scales_ = nullptr;
  Scratch packed_memory_;
  std::optional<Packed> packed_;
  struct {
    bool scales = false;
    bool frame = false;
    bool packed = false;
  } made_;
};

}  // namespace bench::search::gpu
