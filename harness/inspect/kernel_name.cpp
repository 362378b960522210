#include "harness/inspect/kernel_name.hpp"

#include <cxxabi.h>

#include <cctype>
#include <cstdlib>
#include <memory>

namespace bench::inspect {
namespace {

bool is_word_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

bool has_word(const std::string& text, const std::string& word) {
  for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    // float4 counts as float.
    const char next = text[at + word.size()];
    const bool ends = !is_word_letter(next) || std::isdigit(static_cast<unsigned char>(next)) != 0;
    if (ends && (at == 0 || !is_word_letter(text[at - 1]))) return true;
  }
  return false;
}

/// Removes and returns the bracketed end of `text`, if it has one.
std::string take_bracketed(std::string& text, char open, char close) {
  if (!text.ends_with(close)) return {};
  int depth = 0;
  for (std::size_t at = text.size(); at-- > 0;) {
    depth += static_cast<int>(text[at] == close) - static_cast<int>(text[at] == open);
    if (depth > 0) continue;
    std::string bracketed = text.substr(at);
    text.resize(at);
    return bracketed;
  }
  return {};
}

std::string without_namespaces(const std::string& name) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)";
  std::string kept;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name.compare(at, 2, "::") != 0) {
      kept += name[at];
      continue;
    }
    if (kept.ends_with(kAnonymous)) kept.resize(kept.size() - kAnonymous.size());
    while (!kept.empty() && is_word_letter(kept.back())) kept.pop_back();
    ++at;
  }
  return kept;
}

}  // namespace

std::string KernelName::brief() const { return without_namespaces(function + template_arguments); }

std::optional<DType> KernelName::precision() const {
  for (const std::string& part : {template_arguments, parameters}) {
    const bool single = has_word(part, "float");
    if (single != has_word(part, "double")) return single ? DType::f32 : DType::f64;
    if (single) break;
  }
  return std::nullopt;
}

KernelName demangle(const std::string& symbol) {
  // Else a kernel with C linkage that is called `f` would come out as "float".
  if (!symbol.starts_with("_Z")) return {.function = symbol};
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  KernelName name{.function = text ? text.get() : symbol};
  name.parameters = take_bracketed(name.function, '(', ')');
  name.template_arguments = take_bracketed(name.function, '<', '>');
  if (name.function.starts_with("void ")) name.function.erase(0, 5);
  return name;
}

}  // namespace bench::inspect
