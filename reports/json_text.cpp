#include "reports/json_text.hpp"

#include <nlohmann/json.hpp>

namespace bench {

std::string json_text(const Json& document, int indent) {
  return document.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string valid_utf8(std::string_view text) {
  return Json::parse(json_text(text)).get<std::string>();
}

}  // namespace bench
