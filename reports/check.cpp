#include "reports/check.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "harness/core/text.hpp"
#include "reports/json.hpp"
#include "reports/table.hpp"
#include "reports/text.hpp"

namespace bench {
namespace {

std::string indented(const std::string& text) {
  constexpr std::size_t kWidth = 76;
  std::string lines;
  for (const std::string& paragraph : split(printable(text), '\n')) {
    for (const std::string& line : wrapped(paragraph, kWidth)) lines += "    " + line + '\n';
  }
  return lines;
}

/// Never wrapped, so that it can be pasted.
std::string command_line_of(const Example& example) {
  return "    " + printable(example.command) + '\n';
}

std::string tally(const CheckResult& result) {
  if (result.status == Status::ok) return "ok on " + count_text(result.passed, "case");
  if (!result.failure) return to_string(result.status);
  return fmt::format("{} on case {} of {}", to_string(result.status),
                     result.passed + result.unsupported + 1, result.cases);
}

Json example_json(const std::optional<Example>& example) {
  if (!example) return nullptr;
  return {{"precision", example->precision ? Json(to_string(*example->precision)) : Json()},
          {"params", json_of(example->params)},
          {"command", example->command}};
}

}  // namespace

std::string check_text(const CheckResult& result, bool colour) {
  const Tone tone = is_failure(result.status)     ? Tone::bad
                    : result.status == Status::ok ? Tone::plain
                                                  : Tone::faint;
  std::string text = terminal_text(
      fmt::format("{} {}: {}", result.workload, result.impl, tally(result)), tone, colour);
  if (!result.message.empty()) text += indented(result.message);
  if (result.failure) text += indented("To repeat it:") + command_line_of(*result.failure);
  for (const std::string& warning : result.warnings) text += indented("warning: " + warning);
  if (result.unsteady) text += command_line_of(*result.unsteady);
  return text;
}

std::string check_json(std::span<const CheckResult> results) {
  Json all = Json::array();
  for (const CheckResult& result : results) {
    all.push_back({{"workload", result.workload},
                   {"impl", result.impl},
                   {"status", to_string(result.status)},
                   {"message", result.message},
                   {"warnings", result.warnings},
                   {"cases", result.cases},
                   {"passed", result.passed},
                   {"unsupported", result.unsupported},
                   {"failure", example_json(result.failure)},
                   {"unsteady", example_json(result.unsteady)}});
  }
  return json_text({{"schema", 1}, {"results", all}});
}

}  // namespace bench
