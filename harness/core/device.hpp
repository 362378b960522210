#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/core/array.hpp"
#include "harness/core/named.hpp"

namespace bench {

/// When a device's clock starts and stops. A CPU has only the first.
enum class ClockMode {
  /// At the call, and when the timed stream has finished what the call queued.
  plain,
  /// The same, but the stream waits until all is queued, so launch latency is not counted.
  held,
  /// At the call, and when the whole device is idle. For calls that start other streams early.
  drained,
};

/// The throttle reason that the user chose.
inline constexpr const char* kClockSetting = "a clock setting";

/// A GPU's speed, just after a call.
struct GpuState {
  double clock_hz = 0;
  /// What was holding the clock down: "power cap", "temperature".
  std::vector<std::string> throttle_reasons;
};

/// How long one call took, and what else was seen of it.
struct Timing {
  double seconds = 0;

  /// On a CPU. How long the calling thread was ready while other work had its CPU, and the same
  /// summed over the other threads.
  double waited_seconds = 0;
  double others_waited_seconds = 0;

  /// On a GPU. Whether a hold lasted until the call returned. It lapses if the call waits.
  bool held = false;
  std::optional<double> host_seconds;
  /// How long the device stayed busy after the clock stopped. Only drivers of 0.1 read it.
  double overrun_seconds = 0;
  std::optional<GpuState> gpu;
};

/// What a call really did, from a record that it cannot alter.
struct Audit {
  /// The work that went on after the clock stopped, in words. Empty if there was none.
  std::string late_work;
  /// Whether some work did not wait for a held stream, and so ran before the clock started.
  bool starts_early = false;
  /// Why the two above are unknown. Empty if they are known.
  std::string why_no_record;
  /// The most memory held during the call, of what was taken since Device::count_memory.
  std::optional<double> peak_memory_bytes;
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
  /// These three are in stream order. `evict` takes the arrays, at least, out of every cache.
  virtual void fill(void* target, unsigned char byte, std::int64_t bytes) = 0;
  virtual void copy(void* target, const void* source, std::int64_t bytes) = 0;
  virtual void evict(const std::vector<ArrayView>& arrays) = 0;

  /// A hash of the arrays' bytes, taken where they are.
  virtual std::uint64_t fingerprint(const ArrayViews& arrays) = 0;

  virtual void* stream() const = 0;
  /// True if the host can read this device's memory, so that a copy is no transfer.
  virtual bool is_host() const = 0;
  /// True if the system ends launches that take too long.
  virtual bool has_watchdog() const = 0;

  /// Runs `prepare` untimed and then times `work`. The device is idle on return.
  virtual Timing time(const Action& prepare, const Action& work, ClockMode mode) = 0;

  /// Starts the count of memory that audits report.
  virtual void count_memory() = 0;
  /// Makes a call as `time` does, but watches it in place of timing it.
  virtual Audit audit(const Action& prepare, const Action& work, ClockMode mode,
                      const ArrayViews& outputs) = 0;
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
