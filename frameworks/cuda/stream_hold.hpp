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
  /// Also takes every thread of the device, so that no other stream's kernel can start.
  void begin_on_whole_device(cudaStream_t stream);

  void release();
  /// Whether the kernel gave up before it was released. Ask once the stream is idle.
  bool lapsed() const;

  struct Flags {
    int running;
    int released;
    int lapsed;
  };

 private:
  void launch(int blocks, int threads, cudaStream_t stream);

  volatile Flags* flags_ = nullptr;
};

}  // namespace bench::cuda
