#include "harness/config/launch_keys.hpp"

#include <algorithm>

#include "harness/core/formula.hpp"

namespace bench {
namespace {

std::vector<std::string> formulas_in(const std::vector<JsonNode>& nodes) {
  std::vector<std::string> texts;
  for (const JsonNode& node : nodes) {
    const std::string text = node.word();
    texts.push_back(node.blame([&] { return Formula(text, "").text(); }));
  }
  return texts;
}

std::vector<std::string> extents_in(const JsonNode& node) {
  if (node.one_or_more().size() > 3) throw node.error("give one formula for each of x, y and z");
  return formulas_in(node.one_or_more());
}

}  // namespace

std::vector<std::string> launch_keys() {
  return {"kernel", "arguments", "grid", "block", "shared"};
}

std::shared_ptr<const KernelLaunch> read_launch(const JsonNode& entry,
                                                const std::string& workload) {
  const auto is_given = [&](const std::string& key) { return entry.find(key).has_value(); };
  if (std::ranges::none_of(launch_keys(), is_given)) return nullptr;
  if (entry.at("file").path().extension() != ".cu") {
    throw entry.at("file").error("a bare kernel is a __global__ function in a .cu file");
  }
  KernelLaunch launch{.workload = workload};
  for (const JsonNode& kernel : entry.at("kernel").one_or_more()) {
    launch.kernels.push_back(kernel.text());
  }
  // These are checked against the workload later, since an array's name need not be a formula.
  for (const JsonNode& item : entry.at("arguments").items())
    launch.arguments.push_back(item.word());
  launch.grid = extents_in(entry.at("grid"));
  launch.block = extents_in(entry.at("block"));
  if (const auto shared = entry.find("shared")) launch.shared = formulas_in({*shared}).front();
  return std::make_shared<const KernelLaunch>(std::move(launch));
}

}  // namespace bench
