#include "harness/config/definition_facts.hpp"

#include <fmt/core.h>

#include <fstream>
#include <map>

#include "harness/core/text.hpp"
#include "harness/data/array_file.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace bench {
namespace {

/// Of FILE or FILE:MEMBER. Its size and its start stand for a large file of data.
std::string digest_of(const std::string& source) {
  constexpr std::uintmax_t kMostBytes = 16 << 20;
  const std::filesystem::path file = file_of(source);
  std::error_code absent;
  const std::uintmax_t size = std::filesystem::file_size(file, absent);
  if (absent) return "absent";
  std::string bytes(std::min(size, kMostBytes), '\0');
  std::ifstream(file).read(bytes.data(), std::ssize(bytes));
  return fmt::format("{}/{}{}", size, XXH3_64bits(bytes.data(), bytes.size()),
                     source.substr(file.native().size()));
}

/// Without the order of keys, and with a file's contents in place of its name.
std::string canonical_text(const JsonNode& node) {
  std::vector<std::string> parts;
  if (node.is_list()) {
    for (const JsonNode& item : node.items()) parts.push_back(canonical_text(item));
    return "[" + join(parts, ", ") + "]";
  }
  if (!node.is_object()) return node.word();
  const Named<JsonNode> members = node.members();
  for (const auto& [key, member] : std::map(members.begin(), members.end())) {
    const bool is_file = key == "file" && member.is_text();
    parts.push_back(key + " " + (is_file ? digest_of(member.path()) : canonical_text(member)));
  }
  return "{" + join(parts, ", ") + "}";
}

}  // namespace

Facts definition_facts(const JsonNode& config) {
  std::string whole = canonical_text(config.at("inputs")) + canonical_text(config.at("outputs"));
  if (const auto reference = config.find("reference")) whole += digest_of(reference->path());
  if (config.file().extension() == ".py") whole += digest_of(config.file());
  if (const auto files = config.find("depends")) {
    for (const JsonNode& file : files->items()) whole += digest_of(file.path());
  }

  std::vector<std::string> tolerances;
  for (const auto& [name, output] : config.at("outputs").members()) {
    const std::optional<JsonNode> tolerance = output.find("tolerance");
    tolerances.push_back(name + " " + (tolerance ? canonical_text(*tolerance) : "exact"));
  }
  return {{"definition", fmt::format("{:016x}", XXH3_64bits(whole.data(), whole.size()))},
          {"allowed error", join(tolerances, ", ")}};
}

}  // namespace bench
