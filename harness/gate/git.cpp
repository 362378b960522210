#include "harness/gate/git.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <limits>
#include <sstream>

#include "harness/config/names.hpp"
#include "harness/core/error.hpp"
#include "harness/core/process.hpp"
#include "harness/core/text.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

/// Takes what a process prints, however much, without anyone having to read meanwhile.
class Capture {
 public:
  Capture() : descriptor_(memfd_create("git", MFD_CLOEXEC)) {
    if (descriptor_ < 0) throw_errno("making a file for git's output");
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  /// Without its last line feed.
  std::string text() const {
    const std::ifstream file("/proc/self/fd/" + std::to_string(descriptor_));
    std::string all = (std::ostringstream() << file.rdbuf()).str();
    if (all.ends_with('\n')) all.pop_back();
    return all;
  }

 private:
  int descriptor_;
};

struct GitAnswer {
  bool is_ok = false;
  std::string output;
  std::string errors;
};

GitAnswer ask_git(const fs::path& folder, const Names& words, const Names& variables = {}) {
  Names command = outside_git_hooks();
  for (const Names& part : {variables, {"git", "--no-optional-locks", "-C", folder}, words}) {
    command.insert(command.end(), part.begin(), part.end());
  }
  const Capture output;
  const Capture errors;
  Process process(command, {.output = output.descriptor(), .errors = errors.descriptor()});
  const bool is_ok = process.wait(std::numeric_limits<double>::infinity()) == 0;
  return {is_ok, output.text(), errors.text()};
}

std::string git(const fs::path& folder, const Names& words, const Names& variables = {}) {
  GitAnswer answer = ask_git(folder, words, variables);
  if (answer.is_ok) return std::move(answer.output);
  throw UsageError(fmt::format("cannot check the baseline out: in {}, `git {}` said: {}",
                               folder.string(), shell_line(words), answer.errors));
}

/// Of a file that belongs in .git, wherever that is.
fs::path git_path(const fs::path& repository, const std::string& name) {
  return repository / git(repository, {"rev-parse", "--git-path", name});
}

/// Builds ask git for a version, so the checkout gets HEAD and the tags.
void make_borrowing_repository(const fs::path& source, const std::string& commit,
                               const fs::path& folder) {
  fs::create_directories(folder);
  git(folder, {"init", "--quiet", "--template="},
      {"GIT_DEFAULT_REF_FORMAT=files",
       "GIT_DEFAULT_HASH=" + git(source, {"rev-parse", "--show-object-format"})});
  const fs::path own = folder / ".git";
  std::ofstream(own / "objects/info/alternates") << git_path(source, "objects").string() << '\n';
  std::ofstream(own / "HEAD") << commit << '\n';
  const std::string tags =
      git(source, {"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"});
  if (!tags.empty()) std::ofstream(own / "packed-refs") << tags << '\n';
  std::error_code is_not_shallow;
  fs::copy_file(git_path(source, "shallow"), own / "shallow", is_not_shallow);
}

/// From path to commit.
Named<std::string> submodules_in(const fs::path& folder) {
  Named<std::string> submodules;
  for (const std::string& entry : split(git(folder, {"ls-files", "--stage", "-z"}), '\0')) {
    // MODE ID STAGE<tab>PATH
    if (entry.starts_with("160000 ")) {
      submodules.set(entry.substr(entry.find('\t') + 1), split(entry, ' ')[1]);
    }
  }
  return submodules;
}

/// Where `source` keeps the submodule that `folder` has at `path`. It stays in .git/modules, under
/// its name, even if the candidate has moved or dropped it.
std::optional<fs::path> submodule_source(const fs::path& source, const fs::path& folder,
                                         const std::string& path) {
  if (fs::exists(source / path / ".git")) {
    return git(source / path, {"rev-parse", "--absolute-git-dir"});
  }
  const GitAnswer paths = ask_git(folder, {"config", "-z", "--file", ".gitmodules", "--get-regexp",
                                           R"(^submodule\..*\.path$)"});
  const std::string start = "submodule.";
  const std::string end = ".path\n" + path;
  for (const std::string& entry : split(paths.output, '\0')) {
    if (!entry.ends_with(end)) continue;
    const std::string name = entry.substr(start.size(), entry.size() - start.size() - end.size());
    if (fs::path kept = git_path(source, "modules/" + name); fs::exists(kept)) return kept;
  }
  return std::nullopt;
}

}  // namespace

std::optional<fs::path> git_root(const fs::path& folder) {
  const GitAnswer answer = ask_git(folder, {"rev-parse", "--show-toplevel"});
  return answer.is_ok ? std::optional(fs::canonical(answer.output)) : std::nullopt;
}

std::string why_no_git_root() { return ask_git(".", {"rev-parse", "--show-toplevel"}).errors; }

std::optional<std::string> commit_named(const fs::path& root, const std::string& name) {
  // In two steps, since an expression such as :/text would take in the suffix.
  const auto resolve = [&](const std::string& text) {
    return ask_git(root, {"rev-parse", "--verify", "--quiet", "--end-of-options", text});
  };
  GitAnswer answer = resolve(name);
  if (answer.is_ok) answer = resolve(answer.output + "^{commit}");
  return answer.is_ok && !answer.output.starts_with('^') ? std::optional(answer.output)
                                                         : std::nullopt;
}

bool is_shallow(const fs::path& root) {
  return ask_git(root, {"rev-parse", "--is-shallow-repository"}).output == "true";
}

bool is_dirty(const fs::path& root) {
  return !ask_git(root, {"status", "--porcelain", "--untracked-files=no"}).output.empty();
}

bool is_ignored(const fs::path& root, const fs::path& file) {
  return ask_git(root, {"check-ignore", "--quiet", "--", fs::absolute(file)}).is_ok;
}

Names check_out(const fs::path& root, const std::string& commit, const fs::path& folder) {
  make_borrowing_repository(root, commit, folder);
  // Run in the user's repository, for its filters, such as LFS, and a partial clone's remote.
  git(root,
      {"--work-tree", folder, "-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false",
       "-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", "read-tree", "--reset", "-u",
       "--no-recurse-submodules", commit},
      {"GIT_INDEX_FILE=" + (folder / ".git/index").string()});

  Names left_empty;
  for (const auto& [path, pinned] : submodules_in(folder)) {
    const std::optional<fs::path> source = submodule_source(root, folder, path);
    if (!source || !commit_named(*source, pinned)) {
      left_empty.push_back(path);
      continue;
    }
    for (const std::string& inner : check_out(*source, pinned, folder / path)) {
      left_empty.push_back(fs::path(path) / inner);
    }
  }
  return left_empty;
}

Names outside_git_hooks() {
  return {"env", "-u", "GIT_DIR", "-u", "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE"};
}

}  // namespace bench
