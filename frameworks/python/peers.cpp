#include "frameworks/python/peers.hpp"

#include <algorithm>
#include <fstream>

#include "harness/core/host.hpp"
#include "harness/core/text.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

/// Keeps numpy_peer.py from hiding NumPy, and tells peers from their helpers.
constexpr std::string_view kPeerSuffix = "_peer.py";

/// A peer's first line is its summary in triple quotes, and a later one is
/// `WORKLOAD, DEVICE = "name", "cpu"`.
Implementation read_peer(const fs::path& file, const std::string& python) {
  std::string name = file.filename();
  name.resize(name.size() - kPeerSuffix.size());
  std::ranges::replace(name, '_', '-');
  Implementation peer{.name = name,
                      .origin = Implementation::Origin::peer,
                      .worker_command = python_worker_command(python, file)};
  peer.worker_command.emplace_back("--check-imports");

  std::ifstream source(file);
  for (std::string line; std::getline(source, line);) {
    const std::vector<std::string> quoted = split(line, '"');
    if (line.starts_with(R"(""")") && peer.summary.empty()) peer.summary = quoted[3];
    if (line.starts_with("WORKLOAD, DEVICE =") && quoted.size() == 5) {
      peer.workload = quoted[1];
      peer.device = quoted[3];
      return peer;
    }
  }
  throw std::runtime_error(file.string() + " has no line that sets WORKLOAD, DEVICE");
}

}  // namespace

std::vector<std::string> python_worker_command(const std::string& python, const fs::path& plugin) {
  const fs::path prefix = install_prefix();
  // Unbuffered, so that what a plug-in printed is not lost when it crashes.
  return {python, "-u", prefix / "share/bench/python/bench_worker.py",
          prefix / "lib/bench/libbench_python_worker.so", fs::absolute(plugin)};
}

std::vector<Implementation> shipped_peers(const std::string& python) {
  std::vector<Implementation> peers;
  std::error_code none_shipped;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(
           install_prefix() / "share/bench/peers", fs::directory_options::follow_directory_symlink,
           none_shipped)) {
    if (entry.path().native().ends_with(kPeerSuffix)) peers.push_back(read_peer(entry, python));
  }
  return peers;
}

}  // namespace bench
