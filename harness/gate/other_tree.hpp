#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "harness/core/implementation.hpp"

namespace bench {

/// Leads from the candidate's files to the baseline's. A baseline that is compiled against the
/// candidate's headers, or imports its modules, shares its regressions and so hides them.
class OtherTree {
 public:
  enum class Extent {
    whole,
    /// The folders around a lone plug-in. What they lack is shared with the candidate.
    partial,
  };

  /// Both roots are canonical. Either may lie within the other.
  OtherTree(std::filesystem::path candidate, std::filesystem::path baseline, Extent extent);

  const std::filesystem::path& candidate() const { return candidate_; }
  const std::filesystem::path& baseline() const { return baseline_; }

  bool is_candidates(const std::filesystem::path& path) const;
  /// `path` itself, unless it is the candidate's.
  std::filesystem::path counterpart(const std::filesystem::path& path) const;
  /// From the root of the tree that holds it, so that both sides' paths read the same.
  std::filesystem::path from_root(const std::filesystem::path& path) const;

  /// The search paths of compilers, the loader and Python that the baseline needs changed.
  Named<std::string> environment() const;
  /// Makes its workers start in the baseline's tree, with that environment.
  void settle(Implementation& implementation) const;

 private:
  std::optional<std::filesystem::path> within_candidate(const std::filesystem::path& path) const;

  std::filesystem::path candidate_;
  std::filesystem::path baseline_;
  Extent extent_;
};

/// Changes this process's environment for as long as it lives.
class ScopedEnvironment {
 public:
  explicit ScopedEnvironment(const Named<std::string>& variables);
  ScopedEnvironment(const ScopedEnvironment&) = delete;
  ScopedEnvironment& operator=(const ScopedEnvironment&) = delete;
  ~ScopedEnvironment();

 private:
  Named<std::optional<std::string>> before_;
};

}  // namespace bench
