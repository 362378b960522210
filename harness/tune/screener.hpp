#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "harness/measure/prepared_case.hpp"
#include "harness/measure/worker.hpp"

namespace bench::tune {

/// Checks and times the variants of one implementation as cheaply as can still be trusted. The
/// outputs of every call are judged, but the audits and other data of `bench run` are left to the
/// finals. On a GPU, which takes a second to open, variants share a worker until one crashes it.
class Screener {
 public:
  explicit Screener(PreparedCase& prepared) : prepared_(prepared) {}

  /// A variant that is clearly slower than `best_s` gets few samples. `limit_s` takes the place of
  /// `--timeout`.
  Result screen(const Entrant& variant, std::optional<double> best_s, double limit_s);

  /// One call, to see whether it is right.
  Outcome verify(const Entrant& variant);

 private:
  class Visit;

  /// Sets the variant up, checks its first call, and does the rest.
  Outcome visit(const Entrant& variant, double limit_s, const std::function<void(Visit&)>& rest);

  PreparedCase& prepared_;
  std::unique_ptr<Worker> worker_;
  /// Outputs that were judged right, by fingerprint. Most variants give the very same.
  std::map<std::uint64_t, Verdict> right_;
};

}  // namespace bench::tune
