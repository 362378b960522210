#include "harness/scaffold/template_text.hpp"

#include <fstream>
#include <sstream>

#include "harness/core/host.hpp"
#include "harness/core/text.hpp"

namespace bench::scaffold {

std::optional<std::string> shipped(const std::string& folder, const std::string& file) {
  const std::ifstream stream(install_prefix() / "share/bench/templates" / folder / file);
  if (!stream) return std::nullopt;
  return (std::ostringstream() << stream.rdbuf()).str();
}

std::string filled(std::string text, const Named<std::string>& values) {
  for (std::size_t at = 0; (at = text.find('@', at)) != std::string::npos;) {
    const std::string key = text.substr(at + 1, text.find('@', at + 1) - at - 1);
    const std::size_t line_start = text.rfind('\n', at) + 1;  // 0 on the first line.
    const std::string lead = text.substr(line_start, at - line_start);
    const std::string value = join(split(values.at(key), '\n'), "\n" + lead);
    text.replace(at, key.size() + 2, value);
    at += value.size();
  }
  return text;
}

}  // namespace bench::scaffold
