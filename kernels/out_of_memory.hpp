#pragma once

#include <memory>
#include <new>
#include <string>

namespace bench {

/// A std::bad_alloc that gives the figures.
class OutOfMemory : public std::bad_alloc {
 public:
  explicit OutOfMemory(const std::string& message)
      : message_(std::make_shared<const std::string>(message)) {}

  const char* what() const noexcept override { return message_->c_str(); }

 private:
  /// Shared, because copying an exception must not throw.
  std::shared_ptr<const std::string> message_;
};

inline std::string megabytes_text(double bytes) {
  return std::to_string(static_cast<long long>(bytes / 1e6 + 0.999)) + " MB";
}

}  // namespace bench
