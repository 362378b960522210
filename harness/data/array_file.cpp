#include "harness/data/array_file.hpp"

#include <cerrno>
#include <cstring>
#include <fstream>

#include "harness/core/error.hpp"
#include "harness/data/formats/npy.hpp"

namespace bench {

namespace fs = std::filesystem;

Arrays read_input(const std::string& name, const std::string& source) {
  try {
    return {{name, formats::read_npy(formats::ByteStream::of_file(source), name == "labels")}};
  } catch (const std::runtime_error& error) {
    throw UsageError(source + ": " + error.what());
  }
}

void write_npy(const fs::path& file, const ArrayView& array) {
  std::error_code error;
  if (file.has_parent_path()) fs::create_directories(file.parent_path(), error);
  if (error) throw UsageError("cannot write " + file.string() + ": " + error.message());
  // The file may be one of this run's inputs, so it is replaced only by a whole one.
  const fs::path partial = file.string() + ".partial";
  std::ofstream stream(partial, std::ios::binary);
  stream << formats::npy_header(array);
  stream.write(static_cast<const char*>(array.data), array.bytes());
  stream.close();
  if (stream && std::rename(partial.c_str(), file.c_str()) == 0) return;
  const std::string cause = std::strerror(errno);
  fs::remove(partial, error);
  throw UsageError("cannot write " + file.string() + ": " + cause);
}

}  // namespace bench
