#include "harness/define/judge.hpp"

#include <algorithm>
#include <limits>

#include "harness/core/text.hpp"
#include "harness/define/experiments.hpp"
#include "harness/define/scrutiny.hpp"

namespace bench {
namespace {

/// Awkward values are there to find overflow and forgotten cases. A rule that was written for the
/// usual ones may be too tight for them, so only an error of this many tolerances counts.
constexpr double kGross = 32;

}  // namespace

Judge::Judge(Question question, const Arrays& exact, Terms terms)
    : question_(std::move(question)),
      terms_(std::move(terms)),
      exact_(filled_parts(question_.definition().info.arrays, exact)) {
  bool needs_evidence = !question_.request.values.empty();
  for (const auto& [name, spec] : terms_.outputs) {
    expectations_.set(name, {name, spec, exact_.at(name)});
    needs_evidence = needs_evidence || is_derived(name);
  }
  for (const auto& [name, known] : terms_.evidence) expectations_.at(name).evidence = known;
  if (!needs_evidence || !terms_.evidence.empty()) return;
  const bool is_first = terms_.depths.empty();
  const Arrays own = gather_evidence(question_, exact_, terms_.depths, expectations_);
  if (is_first && question_.suite() != nullptr && !is_huge()) own_answer_ = own;
}

Verdict Judge::check(const Arrays& outputs, double tolerance) const {
  for (const auto& [name, ratio] : zeros_pass_at_) {
    if (tolerance < ratio) continue;
    const std::string factor = tolerance == 1 ? "" : " at --tolerance " + exact_text(tolerance);
    throw question_.definition().source.at("outputs").at(name).error(
        "all-zero output would pass" + factor + "; tighten the tolerance");
  }
  // Lengths first, since a wrong one explains the rest.
  std::vector<std::string> names = expectations_.names();
  std::ranges::stable_partition(names, [&](const std::string& name) {
    return question_.definition().info.arrays.at(name).length.empty();
  });
  Verdict verdict;
  for (const std::string& name : names)
    verdict.merge(check_output(name, outputs.at(name), tolerance));
  if (verdict.ok() && question_.hooks->has_check()) verdict.merge(ask_workload(outputs));
  if (verdict.ok() || question_.request.values.empty()) return verdict;
  return find_gross_errors(outputs, tolerance);
}

Scrutiny Judge::scrutinize(double tolerance) const {
  return terms_.is_scrutinized ? scrutinize_rule(*this, tolerance) : Scrutiny{};
}

/// An output whose right values are all 0 is let be, so long as another's are not.
void Judge::refuse_zeros() {
  bool all_are_zero = total_bytes(terms_.outputs) > 0;
  for (const auto& [name, spec] : terms_.outputs) {
    const double ratio = check_output(name, Array(spec), 1).error_ratio;
    if (ratio == 0) continue;
    all_are_zero = false;
    zeros_pass_at_.set(name, ratio);
  }
  if (all_are_zero) {
    throw question_.definition().source.error(
        "every expected value is 0, so all-zero output would pass at any tolerance; check the "
        "reference and the inputs");
  }
  check(rounded(), 1);
}

Arrays Judge::rounded() const {
  Arrays outputs;
  for (const auto& [name, expectation] : expectations_) outputs.set(name, expectation.rounded());
  return outputs;
}

Arrays Judge::own_answer() const {
  if (!own_answer_.empty()) return own_answer_;
  return question_.try_answer_to(question_.inputs, exact_).value_or(rounded());
}

bool Judge::is_derived(const std::string& output) const {
  const Tolerance* const tolerance = question_.definition().tolerances.find(output);
  return tolerance != nullptr && tolerance->is_derived;
}

Verdict Judge::check_output(const std::string& name, const Array& output, double tolerance) const {
  const Expectation& expectation = expectations_.at(name);
  const Tolerance* const rule = question_.definition().tolerances.find(name);
  if (rule == nullptr) {
    return question_.hooks->has_check() ? Verdict{}
                                        : expectation.check_stated(output, 0, 0, tolerance);
  }
  if (rule->is_derived) return expectation.check_derived(output, terms_.slack, tolerance);
  // The `u` of an integer output has always been that of f64.
  Params values = with_constants(question_.request.params, output.dtype);
  if (!expectation.truth()) values.set("u", unit_roundoff(DType::f64));
  const auto bound = [&](const Formula& formula) {
    if (formula(values) < 0) throw formula.error("a tolerance cannot be negative");
    return formula(values);
  };
  return expectation.check_stated(output, bound(rule->absolute), bound(rule->relative), tolerance);
}

Verdict Judge::ask_workload(const Arrays& outputs) const {
  const ArrayDeclarations& arrays = question_.definition().info.arrays;
  const Arrays filled = filled_parts(arrays, outputs);
  Verdict verdict;
  for (const auto& [name, output] : filled) {
    const std::string& counter = arrays.at(name).length;
    if (counter.empty() || outputs.at(counter).number(0) == output.shape[0]) continue;
    verdict.count_broken(counter, outputs.at(counter), 0, [&] {
      return "a length from 0 to " + std::to_string(outputs.at(name).shape[0]);
    });
    return verdict;
  }
  verdict.diagnosis = question_.hooks->check(question_.request.params, question_.inputs, filled,
                                             filled_parts(arrays, rounded()));
  if (verdict.diagnosis.empty()) return verdict;
  verdict.diagnosis.insert(0, "the workload's check: ");
  verdict.wrong_count = 1;
  verdict.error_ratio = std::numeric_limits<double>::infinity();
  return verdict;
}

/// Integers are passed over: awkward values make ties, which an index may break either way.
Verdict Judge::find_gross_errors(const Arrays& outputs, double tolerance) const {
  Verdict verdict;
  for (const auto& [name, expectation] : expectations_) {
    if (!expectation.truth()) continue;
    const Verdict found = expectation.check_derived(outputs.at(name), kGross, tolerance);
    // The workload's own check may allow other values than the reference's, but not NaN.
    if (!question_.hooks->has_check() || !std::isfinite(found.error_ratio)) verdict.merge(found);
  }
  return verdict;
}

}  // namespace bench
