// Debian and Ubuntu do not carry Arrow's C++ library, while its makers' pyarrow installs anywhere
// with one command and no new build. So a Python script turns the file into an .npz in memory.

#include <fmt/core.h>

#include <cstdlib>

#include "harness/core/error.hpp"
#include "harness/core/host.hpp"
#include "harness/core/process.hpp"
#include "harness/core/text.hpp"
#include "harness/data/formats/readers.hpp"

namespace bench::formats {
namespace {

/// The script's exit code when it has explained itself.
constexpr int kRefused = 2;

template <class Reader>
auto read_converted(const Source& source, const std::string& wanted, const Reader& read) {
  const char* const chosen = std::getenv("BENCH_PYTHON");
  const std::string python = chosen != nullptr && *chosen != '\0' ? chosen : "python3";
  const SharedMemory converted(0);
  ProgramOutput output;
  try {
    output = run_program({python, install_prefix() / "share/bench/arrow/to_npz.py", source.file,
                          source.member, source.input, wanted, converted.path()});
  } catch (const Unavailable& error) {
    throw UsageError(
        fmt::format("Parquet and Arrow are read by Python's pyarrow: {}; install "
                    "python3, or name one in BENCH_PYTHON",
                    error.what()));
  }
  const std::string said(trim(output.text));
  if (output.exit_code == kRefused) throw UsageError(said);
  if (output.exit_code != 0) {
    throw UsageError(
        fmt::format("pyarrow {} while reading it\n{}", exit_text(output.exit_code), said));
  }
  if (!said.empty()) source.note(said);
  return read(Source{.file = converted.path()});
}

}  // namespace

Array read_arrow(const Source& source) {
  return read_converted(source, source.is_labels() ? "labels" : "numbers", read_npz);
}

Arrays read_arrow_lists(const Source& source) {
  return read_converted(source, "lists", read_npz_lists);
}

}  // namespace bench::formats
