#include "harness/gate/other_tree.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "harness/core/text.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

/// `path` from `root`, if it is there.
std::optional<fs::path> below(const fs::path& root, const fs::path& path) {
  fs::path rest = path.lexically_relative(root);
  return rest.empty() || *rest.begin() == ".." ? std::nullopt : std::optional(std::move(rest));
}

}  // namespace

OtherTree::OtherTree(fs::path candidate, fs::path baseline, Extent extent)
    : candidate_(std::move(candidate)), baseline_(std::move(baseline)), extent_(extent) {}

std::optional<fs::path> OtherTree::within_candidate(const fs::path& path) const {
  // As written first: a build folder may be a link that leads out of the tree.
  std::error_code unreadable;
  const fs::path whole = fs::absolute(path, unreadable);
  for (const fs::path& form : {whole.lexically_normal(), fs::weakly_canonical(whole, unreadable)}) {
    if (below(candidate_, baseline_) && below(baseline_, form)) return std::nullopt;
    // A virtual environment in the tree holds other people's code, which both sides share.
    if (std::ranges::count(form, "site-packages") > 0) return std::nullopt;
    if (std::optional<fs::path> rest = below(candidate_, form)) return rest;
  }
  return std::nullopt;
}

bool OtherTree::is_candidates(const fs::path& path) const {
  return within_candidate(path).has_value();
}

fs::path OtherTree::counterpart(const fs::path& path) const {
  const std::optional<fs::path> rest = within_candidate(path);
  if (!rest) return path;
  const fs::path theirs = *rest == "." ? baseline_ : baseline_ / *rest;
  std::error_code absent;
  return extent_ == Extent::whole || fs::exists(theirs, absent) ? theirs : path;
}

fs::path OtherTree::from_root(const fs::path& path) const {
  return below(baseline_, fs::absolute(counterpart(path)).lexically_normal()).value_or(path);
}

Named<std::string> OtherTree::environment() const {
  if (candidate_ == baseline_) return {};
  // These three are for bench_plugin/other_tree.py.
  Named<std::string> variables{{"BENCH_CANDIDATE_TREE", candidate_},
                               {"BENCH_BASELINE_TREE", baseline_},
                               {"BENCH_BASELINE_IS_WHOLE", extent_ == Extent::whole ? "1" : ""}};
  for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH",
                           "LD_LIBRARY_PATH", "PYTHONPATH"}) {
    const char* const value = std::getenv(name);
    if (value == nullptr) continue;
    std::vector<std::string> folders = split(value, ':');
    for (std::string& folder : folders) {
      if (!folder.empty()) folder = fs::absolute(counterpart(folder));
    }
    variables.set(name, join(folders, ":"));
  }
  return variables;
}

void OtherTree::settle(Implementation& implementation) const {
  std::vector<std::string>& command = implementation.worker_command;
  if (command.empty() || candidate_ == baseline_) return;
  if (command.front().find('/') != std::string::npos)
    command.front() = fs::absolute(command.front());
  fs::path folder = extent_ == Extent::whole ? counterpart(fs::current_path()) : fs::current_path();
  if (!fs::is_directory(folder)) folder = baseline_;

  std::vector<std::string> launcher{"env"};
  for (const auto& [name, value] : environment()) launcher.push_back(join({name, value}, "="));
  launcher.insert(launcher.end(), {"sh", "-c", R"(cd "$0" && exec "$@")", folder});
  command.insert(command.begin(), launcher.begin(), launcher.end());
}

ScopedEnvironment::ScopedEnvironment(const Named<std::string>& variables) {
  for (const auto& [name, value] : variables) {
    const char* const before = std::getenv(name.c_str());
    before_.set(name, before != nullptr ? std::optional<std::string>(before) : std::nullopt);
    setenv(name.c_str(), value.c_str(), /*overwrite=*/1);
  }
}

ScopedEnvironment::~ScopedEnvironment() {
  for (const auto& [name, value] : before_) {
    if (value) {
      setenv(name.c_str(), value->c_str(), /*overwrite=*/1);
    } else {
      unsetenv(name.c_str());
    }
  }
}

}  // namespace bench
