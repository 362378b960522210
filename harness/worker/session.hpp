#pragma once

#include <memory>
#include <string>

#include "harness/core/device.hpp"
#include "harness/core/implementation.hpp"
#include "harness/worker/fenced_array.hpp"

namespace bench {

/// One implementation, set up for one problem, with its arrays on its device.
class Session {
 public:
  Session(const Implementation& implementation, Device& device, const Problem& problem,
          bool fenced);

  /// What the implementation's own set-up took.
  double setup_seconds() const { return setup_seconds_; }

  /// Replaces some or all inputs. Both return the seconds that the copies took.
  double upload(const Arrays& inputs);
  double download(const Arrays& outputs);

  /// Poisons the outputs, untimed, and times one call.
  Timing call(Hold hold);

  /// How long the calling thread was ready but had no CPU during the last `call`.
  double waited_seconds() const { return waited_seconds_; }

  /// Makes one call and gives the arrays that it published, which live as long as the session.
  const Arrays& trace();

  /// The first sign that a call wrote outside its outputs, in words. Empty if there is none.
  std::string find_damage() const;

  /// The pieces of `call`, for tools that watch the implementation alone.
  Device& device() const { return device_; }
  void run() { kernel_->run(call_); }

 private:
  Device& device_;
  Named<FencedArray> inputs_;
  Named<FencedArray> outputs_;
  /// What the inputs should still hold.
  Arrays uploaded_;
  Arrays published_;
  Call call_;
  /// After the arrays, so that it goes before them.
  std::unique_ptr<Kernel> kernel_;
  double setup_seconds_ = 0;
  double waited_seconds_ = 0;
};

}  // namespace bench
