// Reads the user's repository. Nothing here writes to it: no worktree, index, ref or hook.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace bench {

/// Canonical. Empty outside a work tree, and without git.
std::optional<std::filesystem::path> git_root(const std::filesystem::path& folder);
/// Git's own words on why the working directory has none, such as that another user owns it.
std::string why_no_git_root();

/// The full id of the commit that a ref, an id or an expression such as HEAD~2 means.
std::optional<std::string> commit_named(const std::filesystem::path& root, const std::string& name);

bool is_shallow(const std::filesystem::path& root);
/// Whether tracked files differ from HEAD.
bool is_dirty(const std::filesystem::path& root);
bool is_ignored(const std::filesystem::path& root, const std::filesystem::path& file);

/// Makes `folder` a repository that borrows the objects of `root`, with `commit` checked out, and
/// so each submodule that `root` has fetched. Gives the paths of the others. Throws UsageError.
std::vector<std::string> check_out(const std::filesystem::path& root, const std::string& commit,
                                   const std::filesystem::path& folder);

/// Goes before a command, and takes away the variables by which a hook ties git to one repository.
std::vector<std::string> outside_git_hooks();

}  // namespace bench
