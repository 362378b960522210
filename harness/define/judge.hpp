#pragma once

#include "harness/define/expectation.hpp"
#include "harness/define/question.hpp"

namespace bench {

/// The rule of a user's workload for one set of inputs: its tolerances, and its own check.
class Judge final : public Reference {
 public:
  struct Terms {
    ArraySpecs outputs;
    /// Evidence::depth for each output, if it is known from other data of the same shapes.
    Named<double> depths;
    /// Multiplies a derived tolerance.
    double slack = 1;
    /// False where the case is so small that a wrong answer may be right by chance.
    bool is_scrutinized = false;
    /// Saves the experiments, if it is known from other data of the same kind.
    Named<Evidence> evidence;
  };

  /// `exact` is the question's exact answer. Throws UsageError.
  Judge(Question question, const Arrays& exact, Terms terms);

  Verdict check(const Arrays& outputs, double tolerance) const override;
  Scrutiny scrutinize(double tolerance) const override;

  /// From now on `check` throws UsageError for a tolerance that all-zero output would pass.
  void refuse_zeros();

  const Question& question() const { return question_; }
  const Terms& terms() const { return terms_; }
  /// Cut to their lengths.
  const Arrays& exact() const { return exact_; }
  const Named<Expectation>& expectations() const { return expectations_; }
  /// The best that an implementation can give.
  Arrays rounded() const;
  /// What the reference gives in the working precision.
  Arrays own_answer() const;
  bool is_huge() const { return bench::is_huge(question_.inputs, exact_); }
  bool is_derived(const std::string& output) const;

 private:
  Verdict check_output(const std::string& name, const Array& output, double tolerance) const;
  Verdict ask_workload(const Arrays& outputs) const;
  Verdict find_gross_errors(const Arrays& outputs, double tolerance) const;

  Question question_;
  Terms terms_;
  Arrays exact_;
  Arrays own_answer_;
  Named<Expectation> expectations_;
  Named<double> zeros_pass_at_;
};

}  // namespace bench
