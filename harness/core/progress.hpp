#pragma once

#include <string_view>

namespace bench {

/// One line on standard error that says what is going on, if that is a terminal. It is erased by
/// the next one, and when this object goes.
class Progress {
 public:
  explicit Progress(std::string_view doing);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();
};

}  // namespace bench
