#include "reports/output_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <string>
#include <system_error>

#include "harness/core/error.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

void write_all(const fs::path& file, std::string_view text) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(file.c_str(), "w"),
                                                               std::fclose);
  const bool written = stream &&
                       std::fwrite(text.data(), 1, text.size(), stream.get()) == text.size() &&
                       std::fflush(stream.get()) == 0;
  // EINVAL: a pipe or terminal has nothing to sync.
  if (!written || (fsync(fileno(stream.get())) != 0 && errno != EINVAL)) throw_errno("write");
}

/// A new name beside its target, since a rename cannot leave the file system.
class Draft {
 public:
  explicit Draft(const fs::path& file)
      : target_(fs::weakly_canonical(fs::absolute(file))),
        path_(target_.parent_path() / (".bench-" + std::to_string(std::random_device()()))) {
    if (fs::is_directory(target_)) throw std::system_error(EISDIR, std::generic_category());
    if (fs::exists(target_) && access(target_.c_str(), W_OK) != 0) throw_errno("access");
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() { std::remove(path_.c_str()); }

  void write(std::string_view text) const { write_all(path_, text); }

  void publish() const {
    if (fs::exists(target_)) fs::permissions(path_, fs::status(target_).permissions());
    fs::rename(path_, target_);
  }

 private:
  fs::path target_;
  fs::path path_;
};

UsageError cannot_write(const fs::path& file, const std::system_error& error) {
  return UsageError("cannot write " + file.string() + ": " + error.code().message());
}

}  // namespace

void require_replaceable(const fs::path& file) try {
  // One byte, so that a full disk shows too.
  if (!fs::is_other(file)) Draft(file).write("\n");
} catch (const std::system_error& error) {
  throw cannot_write(file, error);
}

void replace_file(const fs::path& file, std::string_view text) try {
  if (fs::is_other(file)) return write_all(file, text);
  const Draft draft(file);
  draft.write(text);
  draft.publish();
} catch (const std::system_error& error) {
  throw cannot_write(file, error);
}

}  // namespace bench
