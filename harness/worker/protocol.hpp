#pragma once

// What driver and worker say to each other. They may come from different releases, so members
// and requests can be added but never changed; docs/architecture.md lists them.

#include <nlohmann/json_fwd.hpp>

#include "harness/core/device.hpp"
#include "harness/core/implementation.hpp"

namespace bench::protocol {

using Json = nlohmann::ordered_json;

inline constexpr int kVersion = 1;

/// The descriptor on which a worker finds its socket.
inline constexpr int kSocket = 3;

Json encode(const Facts& facts);
Facts decode_facts(const Json& message);

Json encode(const Problem& problem);
Problem decode_problem(const Json& message);

/// A worker of 0.1 sends only some of the members.
Json encode(const Timing& timing);
Timing decode_timing(const Json& message);

Json encode(const Audit& audit);
Audit decode_audit(const Json& message);

/// Arrays travel as the paths of their shared memory.
Json encode(const Arrays& arrays);
Arrays map_arrays(const Json& message, SharedMemory::Access access);

}  // namespace bench::protocol
