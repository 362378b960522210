#include "harness/config/json_node.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

namespace bench {

using Json = nlohmann::ordered_json;

struct JsonNode::Document {
  std::filesystem::path file;
  Json root;
};

namespace {

/// The library would let the later of two equal keys win, and nest until the stack ends.
Json parse_strictly(std::istream& stream) {
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > kMaxConfigDepth) {
      throw UsageError(fmt::format("it is nested more than {} deep", kMaxConfigDepth));
    }
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key &&
        !keys.back().insert(parsed.get<std::string>()).second) {
      throw UsageError(fmt::format("the key {} appears twice; keep one", parsed.dump()));
    }
    return true;
  };
  return Json::parse(stream, watch, /*allow_exceptions=*/true, /*ignore_comments=*/true);
}

}  // namespace

JsonNode::JsonNode(std::shared_ptr<const Document> document, const Json* value, std::string place)
    : document_(std::move(document)), value_(value), place_(std::move(place)) {}

JsonNode JsonNode::read(const std::filesystem::path& file) {
  const auto refuse = [&](std::string_view why) {
    return UsageError(fmt::format("{}: {}", file.string(), why));
  };
  std::ifstream stream(file, std::ios::binary);
  if (!stream || stream.peek() == EOF) {
    throw refuse(stream.eof() ? "it is empty" : std::strerror(errno));
  }
  std::shared_ptr<const Document> document;
  try {
    document = std::make_shared<const Document>(Document{file, parse_strictly(stream)});
  } catch (const Json::exception& cause) {
    const std::string_view what = cause.what();
    throw refuse(fmt::format("not valid JSON in UTF-8:{}", what.substr(what.find(']') + 1)));
  } catch (const UsageError& cause) {
    throw refuse(cause.what());
  }
  return {document, &document->root, ""};
}

JsonNode JsonNode::parse(const std::string& text, const std::filesystem::path& file) {
  const auto document = std::make_shared<const Document>(Document{file, Json::parse(text)});
  return {document, &document->root, ""};
}

bool JsonNode::is_object() const { return value_->is_object(); }
bool JsonNode::is_list() const { return value_->is_array(); }
bool JsonNode::is_text() const { return value_->is_string(); }
bool JsonNode::is_boolean() const { return value_->is_boolean(); }
bool JsonNode::is_number() const { return value_->is_number(); }

Named<JsonNode> JsonNode::members() const {
  require(is_object(), "an object");
  Named<JsonNode> all;
  for (auto member = value_->begin(); member != value_->end(); ++member) {
    all.set(member.key(),
            {document_, &*member, place_ + (place_.empty() ? "" : ".") + member.key()});
  }
  return all;
}

std::optional<JsonNode> JsonNode::find(std::string_view key) const {
  const Named<JsonNode> all = members();
  return all.contains(key) ? std::optional(all.at(key)) : std::nullopt;
}

JsonNode JsonNode::at(std::string_view key) const {
  if (std::optional<JsonNode> member = find(key)) return *member;
  throw error(fmt::format("the key \"{}\" is missing", key));
}

void JsonNode::allow_keys(const std::vector<std::string>& keys) const {
  for (const std::string& key : members().names()) {
    if (std::ranges::count(keys, key) == 0) throw error(unknown_name("key", key, keys).what());
  }
}

std::vector<JsonNode> JsonNode::items() const {
  require(is_list(), "a list");
  std::vector<JsonNode> all;
  for (const Json& item : *value_) {
    all.push_back({document_, &item, fmt::format("{}[{}]", place_, all.size())});
  }
  return all;
}

std::vector<JsonNode> JsonNode::one_or_more() const {
  if (!is_list()) return {*this};
  if (value_->empty()) throw error("the list is empty");
  return items();
}

std::string JsonNode::text() const {
  require(is_text(), "text");
  return value_->get<std::string>();
}

double JsonNode::number() const {
  require(is_number(), "a number");
  return value_->get<double>();
}

std::string JsonNode::word() const {
  require(is_text() || is_number() || is_boolean(), "a number or text");
  return is_text() ? text() : value_->dump();
}

std::filesystem::path JsonNode::path() const { return file().parent_path() / text(); }

const std::filesystem::path& JsonNode::file() const { return document_->file; }

UsageError JsonNode::error(std::string_view message) const {
  return UsageError(
      fmt::format("{}: {}{}{}", file().string(), place_, place_.empty() ? "" : ": ", message));
}

void JsonNode::require(bool holds, std::string_view wanted) const {
  if (holds) return;
  const std::string found = is_object() ? "an object" : is_list() ? "a list" : value_->dump();
  throw error(fmt::format("expected {}, found {}", wanted, found));
}

}  // namespace bench
