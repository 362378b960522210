#pragma once

#include <optional>

#include "harness/define/hooks.hpp"

namespace bench {

/// From this many values in one array, bench saves on experiments: each takes seconds, and 24 bytes
/// a value. So many values also leave little to chance.
inline constexpr std::int64_t kHugeArray = std::int64_t{1} << 25;
bool is_huge(const Arrays& inputs, const Arrays& outputs);

/// One set of inputs of a user's workload, and the means to ask its reference about others.
struct Question {
  Hooks* hooks;
  Request request;
  Arrays inputs;
  /// For one call of the reference. Data that it was not written for may keep it from ever ending.
  double limit_s = Hooks::kNoTimeoutS;

  const Definition& definition() const { return hooks->definition(request.params); }
  const Suite* suite() const { return hooks->suite(request.params); }
  bool is_constant(const std::string& input) const;
  bool takes_any_sign() const { return suite() != nullptr && suite()->takes_any_sign; }

  /// The inputs with their floats in f64, as far as the reference takes them.
  Arrays widened() const;
  ArraySpecs wide_specs() const;
  /// The outputs of the reference. Throws UsageError.
  Arrays answer_to(const Arrays& some) const;
  Arrays exact_answer() const { return answer_to(widened()); }
  /// For inputs that the reference was not written for. Empty if it fails on them, or if its
  /// outputs, which it cuts to their lengths, have other shapes than those of `model`.
  std::optional<Arrays> try_answer_to(const Arrays& some, const Arrays& model) const;

  /// The same question with some inputs replaced.
  Question with(const Arrays& replaced) const;
  /// The names of the real float inputs that are not constant, the largest first.
  std::vector<std::string> float_inputs() const;
};

}  // namespace bench
