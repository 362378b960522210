#pragma once

#include <deque>
#include <memory>
#include <string_view>
#include <vector>

#include "harness/core/device.hpp"
#include "harness/core/implementation.hpp"
#include "harness/core/workload.hpp"

namespace bench {

/// The workloads, implementations and devices that a program knows. What it hands out stays
/// valid as more is added.
class Registry {
 public:
  /// Both throw UsageError if the name is taken.
  void add(std::shared_ptr<const Workload> workload);
  void add(Implementation implementation);
  void add(DeviceKind device);

  /// By name.
  std::vector<const Workload*> workloads() const;
  /// Built-ins first, CPU before GPU, plain before tuned.
  std::vector<const Implementation*> implementations(std::string_view workload) const;

  /// Both throw UsageError, suggesting the nearest name.
  const Workload& workload(std::string_view name) const;
  const Implementation& implementation(std::string_view workload, std::string_view name) const;
  /// Throws Unavailable if this build lacks it.
  const DeviceKind& device(std::string_view name) const;

 private:
  std::vector<std::shared_ptr<const Workload>> workloads_;
  std::deque<Implementation> implementations_;
  std::deque<DeviceKind> devices_;
};

Registry& registry();

/// A file adds itself to the program with one of these at namespace scope:
///   const Registration kSerial(Implementation{.workload = "knn", .name = "serial", ...});
struct Registration {
  template <class Entry>
  explicit Registration(Entry entry) {
    registry().add(std::move(entry));
  }
};

}  // namespace bench
