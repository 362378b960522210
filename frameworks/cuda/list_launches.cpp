// The worker's side of `bench inspect`: makes one call, and lists what it did on the GPU.

#include <nlohmann/json.hpp>

#include "frameworks/cuda/activity.hpp"
#include "harness/worker/serve.hpp"

namespace bench::cuda {
namespace {

using Json = nlohmann::ordered_json;

Json list_launches(Session& session, const Json& /*request*/) {
  ActivityRecorder recorder;
  session.run();
  const std::vector<Activity> activities = recorder.take().activities;

  Json reply{{"launches", Json::array()}, {"copies", Json::array()}};
  for (const Activity& one : activities) {
    Json entry = one.is_kernel ? Json{{"symbol", one.name},        {"grid", one.grid},
                                      {"block", one.block},        {"registers", one.registers},
                                      {"shared_bytes", one.bytes}, {"occupancy", one.occupancy}}
                               : Json{{"kind", one.name}, {"bytes", one.bytes}};
    entry["start_s"] = 1e-9 * static_cast<double>(one.start_ns - activities.front().start_ns);
    entry["seconds"] = 1e-9 * static_cast<double>(one.end_ns - one.start_ns);
    reply[one.is_kernel ? "launches" : "copies"].push_back(entry);
  }
  return reply;
}

const RequestHandler kListLaunches("list_launches", list_launches);

}  // namespace
}  // namespace bench::cuda
