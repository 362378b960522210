#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "harness/core/named.hpp"

namespace bench {

/// What is kept waiting while the host queues a call.
enum class Hold {
  nothing,
  /// The timed stream, so that the clock does not count launch latency.
  stream,
  /// Every stream. Not for timing: it shows whether a call waits for the work that it queues.
  device,
};

/// How long one call took.
struct Timing {
  double seconds = 0;
  /// How long the device stayed busy once the timed stream had finished.
  double overrun_seconds = 0;
  /// Whether the hold lasted until the call returned. It lapses if the call waits for the device.
  bool held = false;
};

/// Where an implementation's arrays live, and the clock that times it. Lives in the worker.
class Device {
 public:
  using Action = std::function<void()>;

  virtual ~Device() = default;

  /// Aligned to 256 bytes or more. Throws Unsupported, with the figures, if it does not fit.
  virtual std::shared_ptr<std::byte> allocate(std::int64_t bytes) = 0;

  /// Copies follow earlier work on the stream, and are complete on return.
  virtual void upload(void* target, const void* host, std::int64_t bytes) = 0;
  virtual void download(void* host, const void* source, std::int64_t bytes) = 0;
  /// In stream order.
  virtual void fill(void* target, unsigned char byte, std::int64_t bytes) = 0;

  virtual void* stream() const = 0;
  /// True if the host can read this device's memory, so that a copy is no transfer.
  virtual bool is_host() const = 0;
  /// True if the system ends launches that take too long.
  virtual bool has_watchdog() const = 0;

  /// Runs `prepare` untimed and then times `work`. Under a hold, neither starts before both are
  /// queued, if `work` allows that. The device is idle on return.
  virtual Timing time(const Action& prepare, const Action& work, Hold hold) = 0;
};

struct DeviceInfo {
  Facts facts;
  /// The device's own memory; 0 where it uses the host's.
  double memory_bytes = 0;
};

/// A kind of device. Both functions take the device's number, and throw Unavailable.
struct DeviceKind {
  std::string name;
  /// For the driver, which never opens a device.
  std::function<DeviceInfo(int)> describe;
  std::function<std::unique_ptr<Device>(int)> open;
};

}  // namespace bench
