#include "harness/worker/session.hpp"

#include <fmt/core.h>

#include <fstream>

#include "harness/core/stopwatch.hpp"

namespace bench {
namespace {

/// All that this thread has spent in the scheduler's queue. 0 where the kernel does not count it.
double queued_seconds() {
  double running_ns = 0;
  double queued_ns = 0;
  std::ifstream("/proc/thread-self/schedstat") >> running_ns >> queued_ns;
  return 1e-9 * queued_ns;
}

}  // namespace

Session::Session(const Implementation& implementation, Device& device, const Problem& problem,
                 bool fenced)
    : device_(device) {
  for (const auto& [name, spec] : problem.inputs) {
    call_.inputs.set(name, inputs_.set(name, {device, spec, fenced}).view());
  }
  for (const auto& [name, spec] : problem.outputs) {
    call_.outputs.set(name, outputs_.set(name, {device, spec, fenced}).view());
  }
  call_.stream = device.stream();
  const Stopwatch watch;
  kernel_ = implementation.setup(problem);
  setup_seconds_ = watch.seconds();
}

double Session::upload(const Arrays& inputs) {
  uploaded_.update(inputs);
  const Stopwatch watch;
  for (const auto& [name, host] : inputs) {
    device_.upload(call_.inputs.at(name).data, host.data, host.bytes());
  }
  return watch.seconds();
}

double Session::download(const Arrays& outputs) {
  const Stopwatch watch;
  for (const auto& [name, host] : outputs) {
    device_.download(host.data, call_.outputs.at(name).data, host.bytes());
  }
  return watch.seconds();
}

Timing Session::call(Hold hold) {
  double queued_before = 0;
  const auto poison = [&] {
    for (const auto& [name, output] : call_.outputs) {
      device_.fill(output.data, poison_byte(output.dtype), output.bytes());
    }
    if (device_.is_host()) queued_before = queued_seconds();
  };
  const Timing timing = device_.time(poison, [&] { run(); }, hold);
  const double queued = device_.is_host() ? queued_seconds() - queued_before : 0;
  // A longer wait must have fallen just outside the clock.
  waited_seconds_ = queued < timing.seconds ? queued : 0;
  kernel_->collect(call_);
  return timing;
}

const Arrays& Session::trace() {
  published_ = {};
  call_.publish = [&](std::string_view name, const ArrayView& array) {
    const Array& copy = published_.set(name, Array(array.dtype, array.shape));
    device_.download(copy.data, array.data, copy.bytes());
  };
  call(Hold::nothing);
  call_.publish = nullptr;
  return published_;
}

std::string Session::find_damage() const {
  for (const Named<FencedArray>* arrays : {&outputs_, &inputs_}) {
    for (const auto& [name, array] : *arrays) {
      if (const auto position = array.first_stray_write()) {
        return fmt::format("wrote out of bounds: element {} of {}, which has {}", *position, name,
                           array.view().size());
      }
    }
  }
  for (const auto& [name, host] : uploaded_) {
    if (const auto position = inputs_.at(name).first_difference(host)) {
      return fmt::format("changed its input: {}{} is no longer {}", name,
                         shape_text(unravel(*position, host.shape)), host.element_text(*position));
    }
  }
  return {};
}

}  // namespace bench
