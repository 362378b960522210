#pragma once

#include <cuda_runtime_api.h>

namespace bench::cuda {

/// Keeps a stream waiting, with a kernel that spins on host memory, while work is queued behind
/// it. The kernel gives up by itself, so code that waits for the stream is delayed but not hung.
class StreamHold {
 public:
  StreamHold();
  StreamHold(const StreamHold&) = delete;
  StreamHold& operator=(const StreamHold&) = delete;
  ~StreamHold();

  void begin(cudaStream_t stream);
  void release();
  /// Whether the kernel gave up before it was released. Ask once the stream is idle.
  bool lapsed() const;

  struct Flags {
    int released;
    int lapsed;
  };

 private:
  volatile Flags* flags_ = nullptr;
};

}  // namespace bench::cuda
