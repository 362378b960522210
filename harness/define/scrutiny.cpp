#include "harness/define/scrutiny.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>

#include "harness/config/names.hpp"
#include "harness/core/text.hpp"
#include "harness/data/convert.hpp"
#include "harness/define/other_values.hpp"
#include "harness/define/texture.hpp"

namespace bench {
namespace {

constexpr const char* kLostTail = "a lost tail";

/// The next precision below a float type.
struct Lower {
  const char* name;
  int digits;
};

Lower lower_than(DType dtype) {
  if (dtype == DType::f64) return {"f32", 24};
  if (dtype == DType::f32) return {"TF32", 11};
  if (dtype == DType::f16) return {"bf16", 8};
  return dtype == DType::bf16 ? Lower{"f8e4m3", 4} : Lower{"a lower", 2};
}

Array with_lower_precision(const Array& array) {
  const double scale = std::exp2(lower_than(array.dtype).digits);
  return changed(array, [&](double value, std::int64_t) {
    int exponent = 0;
    const double fraction = std::frexp(value, &exponent);
    return std::ldexp(std::nearbyint(fraction * scale) / scale, exponent);
  });
}

Array with_zero_tail(const Array& array, std::int64_t size) {
  const std::int64_t lost = std::min(kTail, size / 2);
  Array copy = array.clone();
  std::memset(copy.address_of(size - lost), 0, lost * size_of(array.dtype));
  return copy;
}

Array filled_with(const ArraySpec& spec, double value) {
  const Array wide(DType::f64, spec.shape);
  std::ranges::fill(wide.values<double>(), value);
  return converted(wide, spec.dtype);
}

double mean_of(const Array& array) {
  const Array wide = converted(array, DType::f64);
  double sum = 0, count = 0;
  for (const double value : wide.values<double>()) {
    if (!std::isfinite(value)) continue;
    sum += value;
    ++count;
  }
  return count > 0 ? sum / count : 0;
}

/// Makes wrong answers for a judge, and notes those that pass.
class Decoys {
 public:
  /// With `only`, the others are not tried.
  Decoys(const Judge& judge, double tolerance, const Names* only)
      : judge_(judge), question_(judge.question()), tolerance_(tolerance), only_(only) {}

  Names passing() {
    for (const auto& [name, expectation] : judge_.expectations())
      try_in(name, expectation.rounded());
    const Names floats = question_.float_inputs();
    if (floats.empty() || question_.definition().info.has_fixed_answer) return passing_;
    const Array& largest = question_.inputs.at(floats.front());
    offer(kLostTail,
          [&] { return answer_with({{floats.front(), with_zero_tail(largest, largest.size())}}); });
    offer(lower_than(largest.dtype).name + std::string(" precision"), [&] {
      Arrays rounded;
      for (const std::string& name : floats) {
        rounded.set(name, with_lower_precision(question_.inputs.at(name)));
      }
      Arrays outputs = answer_with(rounded);
      for (auto& [name, output] : outputs) {
        // TF32 rounds the inputs of a product, and nothing else.
        if (output.dtype == largest.dtype && output.dtype != DType::f32) {
          output = with_lower_precision(output);
        }
      }
      return outputs;
    });
    return passing_;
  }

 private:
  /// Wrong values in one output, with the others right.
  void try_in(const std::string& name, const Array& right) {
    const Array& exact = judge_.exact().at(name);
    const auto offer_as = [&](const std::string& what, const std::function<Array()>& make) {
      offer(what, [&] { return Arrays{{name, make()}}; });
    };
    offer_as("zeros in " + name, [&] { return Array(right.dtype, right.shape); });
    if (exact.size() > 1) {
      offer_as("a constant in " + name, [&] {
        const double mean = mean_of(exact);
        return filled_with(right, is_float(part_type(right.dtype)) ? mean : std::round(mean));
      });
      offer_as(kLostTail, [&] { return with_zero_tail(right, exact.size()); });
    }
    if (is_float(right.dtype) && question_.hooks->has_check()) {
      offer_as("NaN in " + name,
               [&] { return filled_with(right, std::numeric_limits<double>::quiet_NaN()); });
    }
    for (const auto& input : question_.inputs) {
      if (input.second.dtype != right.dtype || input.second.shape != right.shape) continue;
      offer_as(input.first == name ? "the input " + name + " left as it is"
                                   : "the input " + input.first + " as " + name,
               [&] { return input.second; });
    }
  }

  Arrays answer_with(const Arrays& replaced) const {
    Arrays outputs = question_.try_answer_to(question_.with(replaced).widened(), judge_.exact())
                         .value_or(Arrays{});
    for (auto& [name, output] : outputs) output = padded(output, judge_.terms().outputs.at(name));
    return outputs;
  }

  /// A decoy may happen to be the right answer, give or take rounding.
  bool is_wrong(const Arrays& replaced) const {
    return std::ranges::any_of(replaced, [&](const auto& entry) {
      const auto& [name, output] = entry;
      const double rounding = 2 * unit_roundoff(output.dtype);
      const Expectation& expectation = judge_.expectations().at(name);
      if (!expectation.truth()) return !expectation.check_stated(output, 0, 0, 1).ok();
      const bool is_nan = output.size() > 0 && std::isnan(output.parts().number(0));
      return is_nan ? !std::isnan(expectation.rounded().parts().number(0))
                    : expectation.truth()->errors_of(output).max > rounding;
    });
  }

  void offer(const std::string& what, const std::function<Arrays()>& make) {
    if (has(passing_, what) || (only_ != nullptr && !has(*only_, what))) return;
    const Arrays replaced = make();
    // On other data, a decoy that did pass is only ruled out by failing.
    if (only_ == nullptr && !is_wrong(replaced)) return;
    Arrays outputs = judge_.rounded();
    outputs.update(replaced);
    try {
      if (judge_.check(outputs, tolerance_).ok()) passing_.push_back(what);
    } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch)
      // A workload's check that raises on a decoy has not passed it.
    }
  }

  const Judge& judge_;
  const Question& question_;
  double tolerance_;
  const Names* only_;
  Names passing_;
};

bool all_are_zero(const Arrays& outputs) {
  return total_bytes(specs_of(outputs)) > 0 && std::ranges::all_of(outputs, [](const auto& entry) {
           const Array& output = entry.second;
           return std::ranges::all_of(
               std::span(static_cast<const char*>(output.data), output.bytes()),
               [](char byte) { return byte == 0; });
         });
}

class Scrutineer {
 public:
  Scrutineer(const Judge& judge, double tolerance)
      : judge_(judge),
        tolerance_(tolerance),
        passing_(Decoys(judge, tolerance, nullptr).passing()) {}

  Scrutiny run() {
    const Question& question = judge_.question();
    // A rule that the user wrote is for the user's values.
    const auto suits_any_values = [&](const auto& entry) {
      return judge_.is_derived(entry.first) || !entry.second.truth();
    };
    const bool is_derived = !question.hooks->has_check() &&
                            std::ranges::all_of(judge_.expectations(), suits_any_values);
    if (is_derived && !question.definition().info.has_fixed_answer) find_trials();
    if (all_are_zero(judge_.rounded()))
      passing_.insert(passing_.begin(), "zeros, as every expected value is 0");
    if (passing_.empty()) return scrutiny_;
    scrutiny_.warning = "the check would also pass " + join(passing_, ", ") + "; " +
                        (question.hooks->has_check() ? "tighten the workload's check"
                         : tolerance_ > 1            ? "lower --tolerance"
                         : is_derived                ? "other inputs or sizes may tell them apart"
                                      : R"(tighten the tolerance, or make it "auto")");
    return scrutiny_;
  }

 private:
  void find_trials() {
    const Question& question = judge_.question();
    bool is_one_signed = false, is_deep_and_narrow = false, is_few = false;
    for (const auto& [name, expectation] : judge_.expectations()) {
      if (!expectation.truth()) continue;
      is_one_signed |= expectation.evidence.is_one_signed_sum();
      is_few |= expectation.truth()->size() < 8;
      is_deep_and_narrow |=
          size_of(expectation.rounded().dtype) < 4 && expectation.evidence.depth > 2 * kTail;
    }
    if (is_one_signed || !passing_.empty()) {
      // In a single value, a wrong answer can come close by chance.
      constexpr int kMostDraws = 4;
      for (int draw = 0; draw < (is_few ? kMostDraws : 1); ++draw) {
        if (!add_trial("signed data", signed_values(question, judge_.exact(), draw), 1)) break;
      }
    }
    // In a narrow type, a tail that is missing from a long sum is lost in the rounding.
    if (is_deep_and_narrow || has(passing_, kLostTail)) {
      constexpr double kSlack = 4;  // The values are extreme, and a lost tail is then far off.
      add_trial("data with a heavy tail", heavy_tail(question, judge_.exact()), kSlack);
    }
  }

  bool add_trial(const std::string& name, const Arrays& replaced, double slack) {
    if (replaced.empty()) return false;
    const Question other = judge_.question().with(replaced);
    const auto judge = std::make_shared<const Judge>(
        other, other.exact_answer(),
        Judge::Terms{
            .outputs = judge_.terms().outputs, .depths = judge_.terms().depths, .slack = slack});
    scrutiny_.trials.push_back({name, replaced, judge});
    const Names before = passing_;
    passing_ = Decoys(*judge, tolerance_, &before).passing();
    return true;
  }

  const Judge& judge_;
  double tolerance_;
  Names passing_;
  Scrutiny scrutiny_;
};

}  // namespace

Scrutiny scrutinize_rule(const Judge& judge, double tolerance) {
  return Scrutineer(judge, tolerance).run();
}

}  // namespace bench
