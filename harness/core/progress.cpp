#include "harness/core/progress.hpp"

#include <unistd.h>

#include <iostream>

#include "harness/core/log.hpp"

namespace bench {
namespace {

constexpr std::string_view kEraseLine = "\r\033[K";
/// A line that wraps cannot be erased.
constexpr std::size_t kWidth = 76;

/// Log lines would land in the middle of it.
bool is_shown() { return isatty(STDERR_FILENO) != 0 && !is_logged(Verbosity::steps); }

}  // namespace

Progress::Progress(std::string_view doing) {
  if (is_shown()) std::cerr << kEraseLine << doing.substr(0, kWidth) << "...";
}

Progress::~Progress() {
  if (is_shown()) std::cerr << kEraseLine;
}

}  // namespace bench
