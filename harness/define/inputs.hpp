#pragma once

#include "harness/data/random.hpp"
#include "harness/define/definition.hpp"

namespace bench::own {

/// The one array in FILE or FILE:MEMBER. Throws UsageError.
Array read_one(const std::string& name, const std::string& source);

/// Sets the parameters that the shapes of the given arrays decide. Throws UsageError.
void follow_given_shapes(const Definition& definition, Request& request);

/// A file's array in the type and shape of `spec`. Throws UsageError where that would change the
/// shape's meaning, or a value by more than rounding.
Array conform(const std::string& name, const Array& array, const ArraySpec& spec);

/// Throws UsageError for ends that are out of order or that the type cannot hold.
Array draw(const Distribution& distribution, const Params& params, const ArraySpec& spec,
           Random random);

}  // namespace bench::own
