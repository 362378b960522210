#include "harness/doctor/ceilings.hpp"

#include <algorithm>
#include <tuple>

#include "harness/core/ceiling_probe.hpp"
#include "harness/core/registry.hpp"
#include "harness/measure/machine.hpp"

namespace bench::doctor {
namespace {

template <class MaybeConst>
auto identity_of(MaybeConst& ceilings) {
  return std::tie(ceilings.device, ceilings.host, ceilings.hardware, ceilings.threads);
}

}  // namespace

std::vector<Ceilings> ceilings_wanted(int threads, const Facts* gpu) {
  const Facts machine = host_facts();
  std::vector<Ceilings> wanted;
  for (int some = 1; some < threads; some *= 2) {
    wanted.push_back({"cpu", machine.at("host"), machine.at("cpu"), some});
  }
  wanted.push_back({"cpu", machine.at("host"), machine.at("cpu"), threads});
  if (gpu != nullptr) wanted.push_back({"cuda", machine.at("host"), gpu->at("gpu")});
  return wanted;
}

const Ceilings* find_stored(const Ceilings& wanted, const std::vector<Ceilings>& stored) {
  const auto latest = std::find_if(stored.rbegin(), stored.rend(), [&](const Ceilings& each) {
    return identity_of(each) == identity_of(wanted);
  });
  return latest != stored.rend() ? &*latest : nullptr;
}

Ceilings measure_ceilings(const Ceilings& wanted, int device_number) {
  const std::unique_ptr<Device> device = registry().device(wanted.device).open(device_number);
  Ceilings measured = ceiling_probes().at(wanted.device)(*device, wanted.threads);
  identity_of(measured) = identity_of(wanted);
  return measured;
}

}  // namespace bench::doctor
