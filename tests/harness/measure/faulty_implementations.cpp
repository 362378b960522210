// Gives every workload an implementation for each way of being wrong. Each is `serial` with one
// fault added. Linked with bench's own commands, this makes the program `bench-faulty`.

#include <csignal>
#include <cstring>
#include <stdexcept>
#include <thread>

#include "harness/core/registry.hpp"

namespace bench {
namespace {

using Fault = std::function<void(Kernel& right, const Call& call, Arrays& memory)>;

class Faulty final : public Kernel {
 public:
  Faulty(std::unique_ptr<Kernel> right, Fault fault)
      : right_(std::move(right)), fault_(std::move(fault)) {}
  void run(const Call& call) override { fault_(*right_, call, memory_); }

 private:
  std::unique_ptr<Kernel> right_;
  Fault fault_;
  Arrays memory_;
};

const ArrayView& last_of(const ArrayViews& arrays) { return std::prev(arrays.end())->second; }

unsigned char* bytes_of(const ArrayView& array) { return static_cast<unsigned char*>(array.data); }

/// A fault that follows a right call.
Fault after(void (*spoil)(const Call&)) {
  return [spoil](Kernel& right, const Call& call, Arrays&) {
    right.run(call);
    spoil(call);
  };
}

void write_zeros(const Call& call) {
  for (const auto& [name, output] : call.outputs) std::memset(output.data, 0, output.bytes());
}

void spoil_one_element(const Call& call) {
  const ArrayView& output = last_of(call.outputs);
  with_type(output.dtype, [&]<class T>() { output.values<T>()[7] += 1; });
}

void write_nan(const Call& call) {
  const ArrayView& output = last_of(call.outputs);
  std::memset(bytes_of(output) + 7 * size_of(output.dtype), 0xFF, size_of(output.dtype));
}

void write_past_the_end(const Call& call) {
  bytes_of(last_of(call.outputs))[last_of(call.outputs).bytes()] = 0;
}

void write_before_the_start(const Call& call) { bytes_of(last_of(call.outputs))[-1] = 0; }

void change_input(Kernel& right, const Call& call, Arrays& memory) {
  right.run(call);
  if (memory.empty()) bytes_of(last_of(call.inputs))[0] ^= 1;
  memory.set("done", Array(DType::u8, {1}));
}

void remember(Kernel& right, const Call& call, Arrays& memory) {
  if (memory.empty()) {
    right.run(call);
    for (const auto& [name, output] : call.outputs) {
      std::memcpy(memory.set(name, Array(output)).data, output.data, output.bytes());
    }
  }
  for (const auto& [name, output] : call.outputs) {
    std::memcpy(output.data, memory.at(name).data, output.bytes());
  }
}

/// Reads only its last input afresh, as one would that keeps an index of the others.
void remember_inputs(Kernel& right, const Call& call, Arrays& memory) {
  Call stale = call;
  for (const auto& [name, input] : call.inputs) {
    if (input.data == last_of(call.inputs).data) continue;
    if (!memory.contains(name)) {
      std::memcpy(memory.set(name, Array(input)).data, input.data, input.bytes());
    }
    stale.inputs.set(name, memory.at(name));
  }
  right.run(stale);
}

void work_only_once(Kernel& right, const Call& call, Arrays& memory) {
  if (memory.empty()) right.run(call);
  memory.set("done", Array(DType::u8, {1}));
}

/// Right in all calls but those whose number, from 0, is from `first` to `last`.
Fault zeros_in_calls(int first, int last) {
  return [=](Kernel& right, const Call& call, Arrays& memory) {
    if (memory.empty()) memory.set("calls", Array(DType::i32, {1}));
    const int number = memory.at("calls").values<int>()[0]++;
    right.run(call);
    if (number >= first && number <= last) write_zeros(call);
  };
}

const Named<Fault> kFaults{
    {"bad-start", zeros_in_calls(0, 0)},
    {"tires", zeros_in_calls(3, 1'000'000)},
    {"faultless", after([](const Call&) {})},
    {"zeros", after(write_zeros)},
    {"unwritten", [](Kernel&, const Call&, Arrays&) {}},
    {"one-bad", after(spoil_one_element)},
    {"nan", after(write_nan)},
    {"past-end", after(write_past_the_end)},
    {"before-start", after(write_before_the_start)},
    {"changes-input", change_input},
    {"remembers", remember},
    {"stale-inputs", remember_inputs},
    {"only-once", work_only_once},
    {"crashes", after([](const Call&) { std::raise(SIGKILL); })},
    {"throws", after([](const Call&) { throw std::runtime_error("out of luck"); })},
    {"hangs", after([](const Call&) { std::this_thread::sleep_for(std::chrono::hours(1)); })},
};

[[maybe_unused]] const bool kRegistered = [] {
  for (const char* workload : {"cosine", "elementwise", "knn", "ragged"}) {
    for (const auto& entry : kFaults) {
      const auto setup = [workload, fault = entry.second](const Problem& problem) {
        return std::make_unique<Faulty>(
            registry().implementation(workload, "serial").setup(problem), fault);
      };
      // As plug-ins, so that they run only when named.
      registry().add(Implementation{.workload = workload,
                                    .name = entry.first,
                                    .device = "cpu",
                                    .setup = setup,
                                    .origin = Implementation::Origin::plugin});
    }
  }
  return true;
}();

}  // namespace
}  // namespace bench
