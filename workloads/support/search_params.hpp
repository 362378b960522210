// The parameters that the searches share.
#pragma once

#include "harness/core/params.hpp"
#include "harness/data/points.hpp"

namespace bench {

inline ParamSpec distribution_param() {
  return {.name = "distribution",
          .help = "how generated points are spread",
          .kind = ParamSpec::Kind::text,
          .choices = distribution_names()};
}

inline ParamSpec tensor_cores_param() {
  return {.name = "tensor_cores",
          .help = "cuda-fused's path: on at any size, portable without Hopper's instructions",
          .kind = ParamSpec::Kind::text,
          .choices = {"auto", "on", "portable", "off"},
          .picks_path_of = "cuda-fused"};
}

}  // namespace bench
