#pragma once

#include <cstdint>
#include <string>

namespace bench {

/// Zeroed memory that a worker process can map too. It has no name in any file system, so it
/// goes with its last user, however that ends.
class SharedMemory {
 public:
  enum class Access { read, write };

  explicit SharedMemory(std::int64_t bytes);
  /// Maps the memory that another process offers under `path()`.
  SharedMemory(const std::string& path, std::int64_t bytes, Access access);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory();

  void* data() const { return data_; }
  std::string path() const;

 private:
  SharedMemory(int descriptor, std::int64_t bytes);
  void map(Access access, int flags);

  int descriptor_;
  std::int64_t bytes_;
  void* data_ = nullptr;
};

}  // namespace bench
