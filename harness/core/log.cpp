#include "harness/core/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "harness/core/text.hpp"

namespace bench {
namespace {

spdlog::level::level_enum level_of(Verbosity verbosity) {
  if (verbosity == Verbosity::quiet) return spdlog::level::off;
  return verbosity == Verbosity::steps ? spdlog::level::info : spdlog::level::debug;
}

spdlog::logger& logger() {
  // Never destroyed, since processes are still logged as static objects end them.
  static spdlog::logger* const instance = [] {
    auto* made = new spdlog::logger("bench", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_pattern("%n %T.%e  %v");
    made->set_level(level_of(Verbosity::quiet));
    return made;
  }();
  return *instance;
}

}  // namespace

void set_verbosity(Verbosity verbosity) { logger().set_level(level_of(verbosity)); }

bool is_logged(Verbosity verbosity) { return logger().should_log(level_of(verbosity)); }

void log_line(std::string_view text, Verbosity verbosity) {
  logger().log(level_of(verbosity), spdlog::string_view_t(text.data(), text.size()));
}

LoggedStep::~LoggedStep() { log_line(doing_ + ": " + seconds_text(watch_.seconds())); }

}  // namespace bench
