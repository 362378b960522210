#include "harness/store/json_columns.hpp"

#include <nlohmann/json.hpp>

#include "harness/core/error.hpp"

namespace bench {
namespace {

using Json = nlohmann::ordered_json;

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json parse(const std::string& text, Json::value_t kind) {
  Json json = Json::parse(text, nullptr, false);
  if (json.type() != kind) throw UsageError("the database holds damaged JSON: " + text);
  return json;
}

std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : dump(value);
}

}  // namespace

std::string to_column(const Params& params) {
  Json object = Json::object();
  for (const auto& [name, value] : params) {
    object[name] = std::visit([](const auto& held) { return Json(held); }, value);
  }
  return dump(object);
}

std::string to_column(const Facts& facts) {
  Json object = Json::object();
  for (const auto& [name, value] : facts) object[name] = value;
  return dump(object);
}

std::string to_column(const std::vector<std::string>& list) { return dump(list); }

Params params_from_column(const std::string& text) {
  const Json object = parse(text, Json::value_t::object);
  Params params;
  for (const auto& [name, value] : object.items()) {
    if (value.is_number_integer()) {
      params.set(name, value.get<std::int64_t>());
    } else if (value.is_boolean()) {
      params.set(name, value.get<bool>());
    } else if (value.is_number()) {
      params.set(name, value.get<double>());
    } else {
      params.set(name, text_of(value));
    }
  }
  return params;
}

Facts facts_from_column(const std::string& text) {
  const Json object = parse(text, Json::value_t::object);
  Facts facts;
  for (const auto& [name, value] : object.items()) facts.set(name, text_of(value));
  return facts;
}

std::vector<std::string> list_from_column(const std::string& text) {
  std::vector<std::string> list;
  for (const Json& value : parse(text, Json::value_t::array)) list.push_back(text_of(value));
  return list;
}

}  // namespace bench
