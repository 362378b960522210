#pragma once

#include <filesystem>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/core/error.hpp"
#include "harness/core/named.hpp"

namespace bench {

inline constexpr int kMaxConfigDepth = 16;

/// A value in a config file that knows its place, so that every refusal names the file and the
/// key. Each accessor throws UsageError for a value of another type.
class JsonNode {
 public:
  /// Takes a BOM and comments. Refuses a key that appears twice.
  static JsonNode read(const std::filesystem::path& file);
  /// For JSON that stands for `file`, which bench wrote itself.
  static JsonNode parse(const std::string& text, const std::filesystem::path& file);

  bool is_object() const;
  bool is_list() const;
  bool is_text() const;
  bool is_boolean() const;
  bool is_number() const;

  Named<JsonNode> members() const;
  std::optional<JsonNode> find(std::string_view key) const;
  JsonNode at(std::string_view key) const;
  /// Refuses any other key, suggesting the nearest.
  void allow_keys(const std::vector<std::string>& keys) const;

  std::vector<JsonNode> items() const;
  /// A list's items, or else this value alone.
  std::vector<JsonNode> one_or_more() const;

  std::string text() const;
  double number() const;
  /// Text or a number, as the command line would give it.
  std::string word() const;
  /// Text that names a file, from the config's own folder.
  std::filesystem::path path() const;

  const std::filesystem::path& file() const;
  /// "FILE: cases[2].set.k: MESSAGE".
  UsageError error(std::string_view message) const;

  /// Runs `step`, and gives any UsageError this node's place.
  template <class Step>
  decltype(auto) blame(const Step& step) const {
    try {
      return step();
    } catch (const UsageError& cause) {
      throw error(cause.what());
    }
  }

 private:
  struct Document;
  JsonNode(std::shared_ptr<const Document> document, const nlohmann::ordered_json* value,
           std::string place);
  void require(bool holds, std::string_view wanted) const;

  std::shared_ptr<const Document> document_;
  const nlohmann::ordered_json* value_;
  std::string place_;
};

}  // namespace bench
