#pragma once

#include <cstddef>
#include <cstdint>

namespace bench {

std::int64_t page_bytes();

/// Watches pages of host memory through the memory management unit, so that it sees every thread
/// and library. The first access lifts the protection, and the code that made it goes on.
class Tripwire {
 public:
  enum class Access { any, write };

  /// Covers every page that the range touches. They must be readable and writable.
  Tripwire(void* start, std::int64_t bytes, Access watched);
  Tripwire(const Tripwire&) = delete;
  Tripwire& operator=(const Tripwire&) = delete;
  ~Tripwire();

  /// The address of that first access, or null.
  const std::byte* touched() const;

  struct Watch;

 private:
  Watch* watch_ = nullptr;
};

}  // namespace bench
