#pragma once

#include <memory>
#include <string>

#include "harness/core/cache.hpp"
#include "harness/core/device.hpp"
#include "harness/core/implementation.hpp"
#include "harness/worker/fenced_array.hpp"

namespace bench {

struct SessionOptions {
  Fence fence = Fence::bytes;
  Cache cache = Cache::warm;
  /// Whether audits report memory.
  bool count_memory = false;
};

/// One implementation, set up for one problem, with its arrays on its device. An array that is
/// both input and output is updated in place: the kernel sees it among its outputs alone.
class Session {
 public:
  Session(const Implementation& implementation, Device& device, Problem problem,
          const SessionOptions& options);

  /// What the implementation's own set-up took.
  double setup_seconds() const { return setup_seconds_; }

  /// Replaces some or all inputs. Both return the seconds that the copies took.
  double upload(const Arrays& inputs);
  double download(const Arrays& outputs);

  /// Both poison the outputs and restore those in place, off the clock, and make one call.
  Timing call(ClockMode mode);
  Audit audit(ClockMode mode);

  /// Of the last `call` on a CPU; see TeamClock.
  std::optional<double> busiest_seconds() const { return busiest_seconds_; }

  /// Of the outputs as they are now.
  std::uint64_t fingerprint() const { return device_.fingerprint(call_.outputs); }

  /// Makes one call and gives the arrays that it published, which live as long as the session.
  const Arrays& trace();

  /// The first sign that a call strayed outside its outputs, in words. Empty if there is none.
  std::string find_damage() const;
  std::string path() const { return kernel_->path(); }

  /// The pieces of `call`, for tools that watch the implementation alone.
  Device& device() const { return device_; }
  void run() { kernel_->run(call_); }

 private:
  void prepare();

  Device& device_;
  Cache cache_;
  Named<FencedArray> inputs_;
  Named<FencedArray> outputs_;
  /// What the inputs should still hold.
  Arrays uploaded_;
  Arrays published_;
  Call call_;
  /// After the arrays, so that it goes before them.
  std::unique_ptr<Kernel> kernel_;
  double setup_seconds_ = 0;
  std::optional<double> busiest_seconds_;
};

}  // namespace bench
