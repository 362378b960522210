#include "harness/define/decoys.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>

#include "harness/data/convert.hpp"
#include "harness/define/other_values.hpp"
#include "harness/define/texture.hpp"

namespace bench {
namespace {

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

class Decoys {
 public:
  Decoys(const Judge& judge, const Named<double>* only)
      : judge_(judge), question_(judge.question()), only_(only) {}

  Named<double> run() {
    for (const auto& [name, expectation] : judge_.expectations())
      try_in(name, expectation.rounded());
    const std::vector<std::string> floats = question_.float_inputs();
    if (floats.empty() || question_.definition().info.has_fixed_answer) return needs_;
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
    return needs_;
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
    // Other indices alone may be ties that fell the other way, which is what a check is for.
    Arrays floats;
    for (const auto& [name, output] : outputs) {
      if (is_float(part_type(output.dtype))) floats.set(name, output);
    }
    return question_.hooks->has_check() && !is_wrong(floats) ? Arrays{} : outputs;
  }

  /// A decoy may happen to be the right answer, give or take rounding.
  bool is_wrong(const Arrays& replaced) const {
    return std::ranges::any_of(replaced, [&](const auto& entry) {
      const auto& [name, output] = entry;
      const Expectation& expectation = judge_.expectations().at(name);
      // Such a sum is how a wrong answer comes to look right.
      if (expectation.evidence.is_one_signed_sum()) return true;
      // Skipping an update saves work, however small the update is.
      if (const Array* const before = question_.inputs.find(name);
          before != nullptr && before->data == output.data) {
        return std::memcmp(output.data, expectation.rounded().data, output.bytes()) != 0;
      }
      const double rounding = 2 * unit_roundoff(output.dtype);
      if (!expectation.truth()) return !expectation.check_stated(output, 0, 0, 1).ok();
      const bool is_nan = output.size() > 0 && std::isnan(output.parts().number(0));
      return is_nan ? !std::isnan(expectation.rounded().parts().number(0))
                    : expectation.truth()->errors_of(output).max > rounding;
    });
  }

  void offer(const std::string& what, const std::function<Arrays()>& make) {
    if (only_ != nullptr && !only_->contains(what)) return;
    const Arrays replaced = make();
    if (!is_wrong(replaced)) return;
    Arrays outputs = judge_.rounded();
    outputs.update(replaced);
    try {
      const double need = judge_.check(outputs, 1).error_ratio;
      const double* const of_its_namesake = needs_.find(what);
      needs_.set(what, of_its_namesake != nullptr ? std::min(need, *of_its_namesake) : need);
    } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch)
      // A workload's check that raises on a decoy has not passed it.
    }
  }

  const Judge& judge_;
  const Question& question_;
  const Named<double>* only_;
  Named<double> needs_;
};

}  // namespace

Named<double> try_decoys(const Judge& judge, const Named<double>* only) {
  return Decoys(judge, only).run();
}

}  // namespace bench
