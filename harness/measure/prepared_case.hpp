#pragma once

#include <memory>
#include <optional>

#include "harness/core/case.hpp"
#include "harness/core/result.hpp"
#include "harness/data/vary.hpp"

namespace bench {

/// Throws Unavailable or Unsupported if this machine has no device, or too little memory, for the
/// implementation on this case. Needs no data, so it answers at once. If the case
/// `is_prepared`, its inputs have taken their memory already.
void require_capacity(const Case& which, const Implementation& implementation,
                      bool is_prepared = false);

/// A case with its data, shared by all its implementations. References are made when first used.
class PreparedCase {
 public:
  /// Other data for the same buffers.
  struct Variation {
    /// Only those that differ.
    Arrays replaced;
    /// How far given files were changed without knowing what the workload needs of them.
    Guess guess = Guess::none;
    /// The inputs that stay as they were, though they have other valid values.
    std::vector<std::string> unvaried;
    /// Null until `add_reference`.
    std::unique_ptr<Reference> reference;
  };

  /// Makes the inputs, and saves them if asked to. Throws UsageError for what the workload refuses,
  /// and Unsupported if they do not fit.
  explicit PreparedCase(Case which);

  const Case& spec() const { return case_; }
  const Arrays& inputs() const { return inputs_; }
  const Problem& problem() const { return problem_; }
  const Cost& cost() const { return cost_; }
  const Named<InputRecord>& input_records() const { return records_; }

  const Reference& reference();
  /// It lasts until another is asked for.
  const Scrutiny& scrutiny(double tolerance);

  /// The first round's, with its reference, and with the boldest guess up to `guess` that the
  /// reference accepts. It lasts until another is asked for. Nothing is replaced where no other
  /// data can be judged.
  const Variation& variation(Guess guess = Guess::bold);
  /// Of a round drawn by lot, so that no process or file has seen it.
  Variation unseen_variation(Guess guess) const;
  /// Throws UsageError if the workload cannot judge that data.
  void add_reference(Variation& variation) const;
  /// The case's own values of the inputs that `variation` replaces.
  Arrays originals_of(const Variation& variation) const;

 private:
  Variation vary(std::uint64_t round, Guess guess) const;

  Case case_;
  Arrays inputs_;
  Problem problem_;
  Cost cost_;
  Named<InputRecord> records_;
  std::unique_ptr<Reference> reference_;
  std::optional<Scrutiny> scrutiny_;
  double scrutiny_tolerance_ = 0;
  std::optional<Variation> variation_;
  Guess variation_asked_ = Guess::none;
};

}  // namespace bench
