// Loading the baseline's files beside the candidate's, whose names they share.
#pragma once

#include <utility>

#include "harness/core/registry.hpp"
#include "harness/gate/baseline.hpp"

namespace bench {

/// Puts another registry in the place of the program's. Pointers into both stay valid.
class SwappedRegistry {
 public:
  explicit SwappedRegistry(Registry& other) : other_(other) { std::swap(registry(), other_); }
  SwappedRegistry(const SwappedRegistry&) = delete;
  SwappedRegistry& operator=(const SwappedRegistry&) = delete;
  ~SwappedRegistry() { std::swap(registry(), other_); }

 private:
  Registry& other_;
};

/// Loaders that `move` every plug-in's file and every path in its flags. Registers the peers, so it
/// needs a SwappedRegistry.
Extensions moving_extensions(const GateRequest& request, const MovePath& move);

}  // namespace bench
