#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace bench {

using Json = nlohmann::ordered_json;

template <class Value, class Document = Json>
Document or_null(const std::optional<Value>& value) {
  return value ? Document(*value) : Document();
}

/// A whole document, with its final line feed. Infinities become null.
std::string json_text(const Json& document, int indent = 2);

/// With U+FFFD for whatever is not UTF-8.
std::string valid_utf8(std::string_view text);

}  // namespace bench
