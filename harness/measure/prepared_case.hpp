#pragma once

#include <memory>
#include <optional>

#include "harness/core/case.hpp"
#include "harness/core/result.hpp"

namespace bench {

/// Throws Unavailable or Unsupported if this machine has no device, or too little memory, for the
/// implementation on this case. Needs no data, so it answers at once. If the case
/// `is_prepared`, its inputs have taken their memory already.
void require_capacity(const Case& which, const Implementation& implementation,
                      bool is_prepared = false);

/// A case with its data, shared by all its implementations. References are made when first used.
class PreparedCase {
 public:
  /// Different data for the same buffers, with its own reference.
  struct Variation {
    /// Only those that differ.
    Arrays replaced;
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
  /// Null where the workload knows no other answer.
  const Variation* variation();

 private:
  Case case_;
  Arrays inputs_;
  Problem problem_;
  Cost cost_;
  Named<InputRecord> records_;
  std::unique_ptr<Reference> reference_;
  std::optional<Variation> variation_;
};

}  // namespace bench
