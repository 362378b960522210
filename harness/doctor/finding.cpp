#include "harness/doctor/finding.hpp"

#include <cstdlib>

#include "harness/core/process.hpp"
#include "harness/core/text.hpp"
#include "harness/measure/failure.hpp"

namespace bench::doctor {

std::optional<std::string> output_of(const std::vector<std::string>& command) {
  std::optional<std::string> text;
  attempt([&] {
    const ProgramOutput output = run_program(command);
    if (output.exit_code == 0) text = trim(output.text);
  });
  return text;
}

std::string environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace bench::doctor
