#include "harness/worker/session.hpp"

#include <fmt/core.h>

#include "harness/core/stopwatch.hpp"
#include "harness/worker/team_clock.hpp"

namespace bench {

Session::Session(const Implementation& implementation, Device& device, Problem problem,
                 const SessionOptions& options)
    : device_(device), cache_(options.cache) {
  for (const auto& [name, spec] : problem.inputs) {
    const ArrayView& view = inputs_.set(name, {device, spec, options.fence}).view();
    if (!problem.outputs.contains(name)) call_.inputs.set(name, view);
  }
  // Outputs keep their alignment, which streaming stores need.
  const Fence fence =
      options.fence == Fence::page_after ? Fence::page_after_aligned : options.fence;
  for (const auto& [name, spec] : problem.outputs) {
    call_.outputs.set(name, outputs_.set(name, {device, spec, fence}).view());
    problem.inputs.erase(name);
  }
  call_.stream = device.stream();

  const Stopwatch loading;
  if (implementation.load_libraries) implementation.load_libraries(problem);
  setup_seconds_ = loading.seconds();
  if (options.count_memory) device.count_memory();
  const Stopwatch watch;
  kernel_ = implementation.setup(problem);
  setup_seconds_ += watch.seconds();
}

double Session::upload(const Arrays& inputs) {
  uploaded_.update(inputs);
  const Stopwatch watch;
  for (const auto& [name, host] : inputs) {
    device_.upload(inputs_.at(name).view().data, host.data, host.bytes());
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

void Session::prepare() {
  for (const auto& [name, output] : call_.outputs) {
    if (const FencedArray* const initial = inputs_.find(name)) {
      device_.copy(output.data, initial->view().data, output.bytes());
    } else {
      device_.fill(output.data, poison_byte(output.dtype), output.bytes());
    }
  }
  if (cache_ == Cache::warm) return;
  std::vector<ArrayView> arrays;
  for (const auto& [name, input] : call_.inputs) arrays.push_back(input);
  for (const auto& [name, output] : call_.outputs) arrays.push_back(output);
  device_.evict(arrays);
}

Timing Session::call(ClockMode mode) {
  std::optional<TeamClock> team;
  if (device_.is_host()) team.emplace();
  const auto get_ready = [&] {
    prepare();
    if (team) team->start();
  };
  Timing timing = device_.time(get_ready, [&] { run(); }, mode);
  if (team) busiest_seconds_ = team->busiest_seconds(timing.seconds);
  kernel_->collect(call_);
  return timing;
}

Audit Session::audit(ClockMode mode) {
  Audit audit = device_.audit([&] { prepare(); }, [&] { run(); }, mode, call_.outputs);
  kernel_->collect(call_);
  return audit;
}

const Arrays& Session::trace() {
  published_ = {};
  call_.publish = [&](std::string_view name, const ArrayView& array) {
    const Array& copy = published_.set(name, Array(array.dtype, array.shape));
    device_.download(copy.data, array.data, copy.bytes());
  };
  call(ClockMode::plain);
  call_.publish = nullptr;
  return published_;
}

std::string Session::find_damage() const {
  for (const Named<FencedArray>* arrays : {&outputs_, &inputs_}) {
    for (const auto& entry : *arrays) {
      const auto describe = [&](const char* deed, std::int64_t position) {
        return fmt::format("{} out of bounds: element {} of {}, which has {}", deed, position,
                           entry.first, entry.second.view().size());
      };
      if (const auto position = entry.second.first_stray_write()) {
        return describe("wrote", *position);
      }
      if (const auto position = entry.second.first_stray_read()) return describe("read", *position);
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
