#pragma once

#include <optional>
#include <string>

#include "harness/core/named.hpp"

namespace bench::scaffold {

/// A file of share/bench/templates/FOLDER, if there is one.
std::optional<std::string> shipped(const std::string& folder, const std::string& file);

/// Replaces each @KEY@. Every line of a value gets what comes before the key on its line, such as
/// indentation or the mark of a comment.
std::string filled(std::string text, const Named<std::string>& values);

}  // namespace bench::scaffold
