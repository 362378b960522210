// .npz: a zip archive of .npy files, stored or deflated.

#include <fmt/core.h>
#include <zip.h>

#include <memory>

#include "harness/core/error.hpp"
#include "harness/data/formats/npy.hpp"
#include "harness/data/formats/readers.hpp"

namespace bench::formats {
namespace {

constexpr std::string_view kSuffix = ".npy";

/// Deflate cannot shrink anything by more than this.
constexpr std::uint64_t kBestCompression = 1032;

class Archive {
 public:
  explicit Archive(const std::filesystem::path& file) : bytes_(std::filesystem::file_size(file)) {
    int code = 0;
    zip_.reset(zip_open(file.c_str(), ZIP_RDONLY, &code));
    if (zip_) return;
    zip_error_t error;
    zip_error_init_with_code(&error, code);
    const std::string cause = zip_error_strerror(&error);
    zip_error_fini(&error);
    throw UsageError("it is not a whole .npz file: " + cause);
  }

  std::vector<std::string> members() const {
    std::vector<std::string> names;
    for (zip_int64_t index = 0; index < zip_get_num_entries(zip_.get(), 0); ++index) {
      const char* const entry = zip_get_name(zip_.get(), index, 0);
      const std::string_view name = entry != nullptr ? entry : "";
      if (name.ends_with(kSuffix)) names.emplace_back(name.substr(0, name.size() - kSuffix.size()));
    }
    return names;
  }

  Array read(const std::string& member, bool are_labels) const {
    try {
      return read_entry(member + std::string(kSuffix), are_labels);
    } catch (const UsageError& error) {
      throw UsageError(fmt::format("member {}: {}", excerpt(member), error.what()));
    }
  }

 private:
  Array read_entry(const std::string& name, bool are_labels) const {
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> entry(
        zip_fopen(zip_.get(), name.c_str(), 0), zip_fclose);
    zip_stat_t stat;
    if (!entry || zip_stat(zip_.get(), name.c_str(), 0, &stat) != 0) {
      throw UsageError(zip_strerror(zip_.get()));
    }
    if (stat.size > bytes_ * (stat.comp_method == ZIP_CM_STORE ? 1 : kBestCompression)) {
      throw UsageError(
          fmt::format("it claims {} bytes, more than the archive can hold", stat.size));
    }
    const auto read_some = [&](char* target, std::int64_t bytes) {
      const zip_int64_t count = zip_fread(entry.get(), target, bytes);
      if (count < 0) throw UsageError(zip_file_strerror(entry.get()));
      return count;
    };
    const auto read_all = [&](char* target, std::int64_t bytes) {
      for (std::int64_t done = 0; done < bytes;) {
        // zlib counts in 32 bits.
        const std::int64_t count =
            read_some(target + done, std::min<std::int64_t>(bytes - done, 1 << 30));
        if (count == 0) throw UsageError("it is cut short");
        done += count;
      }
    };
    Array array = read_npy({static_cast<std::int64_t>(stat.size), read_all}, are_labels);
    char past_end = 0;
    read_some(&past_end, 1);  // libzip verifies the checksum only once it meets the end.
    return array;
  }

  std::uint64_t bytes_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> zip_{nullptr, zip_discard};
};

}  // namespace

Array read_npz(const Source& source) {
  const Archive archive(source.file);
  return archive.read(choose_member(source, archive.members()), source.is_labels());
}

Arrays read_npz_lists(const Source& source) {
  if (!source.member.empty()) {
    throw UsageError("lists are its members outer, inner and values; drop :" + source.member);
  }
  const Archive archive(source.file);
  Arrays parts;
  for (const char* part : kListParts) parts.set(part, archive.read(part, false));
  return parts;
}

}  // namespace bench::formats
