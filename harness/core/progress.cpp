#include "harness/core/progress.hpp"

#include <unistd.h>

#include <iostream>

namespace bench {
namespace {

constexpr std::string_view kEraseLine = "\r\033[K";
/// A line that wraps cannot be erased.
constexpr std::size_t kWidth = 76;

}  // namespace

Progress::Progress(std::string_view doing) {
  if (isatty(STDERR_FILENO)) std::cerr << kEraseLine << doing.substr(0, kWidth) << "...";
}

Progress::~Progress() {
  if (isatty(STDERR_FILENO)) std::cerr << kEraseLine;
}

}  // namespace bench
