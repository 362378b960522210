// A plug-in's source, written from its workload's declaration.
#pragma once

#include <optional>
#include <string>

#include "harness/core/declaration.hpp"

namespace bench::scaffold {

enum class Language { c, cpp, cuda, python };

/// ".cu".
std::string extension_of(Language language);

/// Fetches the arrays and parameters into variables of their own names, and then runs `body`.
///
/// For Python that is NumPy code. The other languages share one body in plain C, which computes
/// item `i` in the type `Real`. The items are the elements of the output with the fewest axes.
/// A body gets only the variables that it mentions, and may ask for PARAMETER_is_CHOICE. Without
/// one there are all of them, and a comment where the computation belongs.
std::string plugin_text(const WorkloadInfo& workload, Language language,
                        const std::optional<std::string>& body);

}  // namespace bench::scaffold
