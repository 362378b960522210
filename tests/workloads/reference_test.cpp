// A reference must pass serial's answer, and refuse the smallest change that breaks the rule.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "harness/core/registry.hpp"
#include "harness/data/generate.hpp"
#include "harness/data/parallel.hpp"
#include "harness/define/checking.hpp"

namespace bench {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

template <class T>
Array array_of(const Shape& shape, const std::vector<double>& values) {
  return generate<T>(shape, [&](std::int64_t i) { return values[i]; });
}

/// A case with serial's outputs, for a test to spoil.
class Answered {
 public:
  Answered(const std::string& name, const Params& params, const Arrays& given,
           Coverage coverage = Coverage::full) {
    const Workload& workload = registry().workload(name);
    Request request{.params = params, .precision = DType::f32, .given = given};
    workload.plan(request);
    const Arrays inputs = workload.make_inputs(request);
    const ArraySpecs specs = workload.output_specs(request.params, inputs);
    outputs_ = allocate(specs);
    registry()
        .implementation(name, "serial")
        .setup({request.params, specs_of(inputs), specs})
        ->run({views_of(inputs), views_of(outputs_)});
    reference_ = workload.make_reference(request, inputs, coverage);
    EXPECT_EQ(reference_->check(outputs_, 1).message(), "");
  }

  /// The verdict once `values` replace the elements of an output from `position` on.
  template <class T>
  Verdict with(const char* output, std::int64_t position, const std::vector<T>& values,
               double tolerance = 1) const {
    Arrays spoilt = outputs_;
    const Array& copy = spoilt.set(output, outputs_.at(output).clone());
    std::ranges::copy(values, copy.as<T>() + position);
    return reference_->check(spoilt, tolerance);
  }

  void expect_every_element_is_checked() const {
    for (const auto& [name, output] : outputs_) {
      const std::int64_t width = size_of(output.dtype);
      for (std::int64_t position = 0; position < output.size(); ++position) {
        Arrays spoilt = outputs_;
        auto* const bytes = static_cast<char*>(spoilt.set(name, output.clone()).data);
        std::memset(bytes + position * width, poison_byte(output.dtype), width);
        EXPECT_THAT(reference_->check(spoilt, 1).message(),
                    StartsWith(name + shape_text(unravel(position, output.shape))));
      }
    }
  }

 private:
  Arrays outputs_;
  std::unique_ptr<Reference> reference_;
};

using Rows = std::vector<std::int64_t>;

TEST(KnnReference, AdmitsTiesInAnyOrderAndNothingFarther) {
  // Rows 0 and 1 tie; row 3 is farther than row 2 by about twice what the rule allows.
  const Answered knn("knn", {{"k", 3}, {"scores", "on"}},
                     {{"train", array_of<float>({5, 1}, {1, -1, 2, 2 + 0x1p-18, 9})},
                      {"labels", array_of<std::int64_t>({5}, {2, 1, 0, 0, 0})},
                      {"queries", array_of<float>({1, 1}, {0})}});
  knn.expect_every_element_is_checked();
  EXPECT_TRUE(knn.with("neighbors", 0, Rows{1, 0, 2}).ok());
  EXPECT_FALSE(knn.with("neighbors", 0, Rows{0, 1, 3}).ok());
  EXPECT_TRUE(knn.with("neighbors", 0, Rows{0, 1, 3}, 2).ok());
  EXPECT_FALSE(knn.with("neighbors", 0, Rows{0, 2, 1}).ok());
  EXPECT_THAT(knn.with("neighbors", 0, Rows{0, 0, 2}, 1e9).message(), HasSubstr("already"));
  EXPECT_THAT(knn.with("neighbors", 2, Rows{5}).message(), HasSubstr("[0, 5)"));
  EXPECT_THAT(knn.with("predictions", 0, Rows{1}).message(), HasSubstr("expected 0"));
}

TEST(KnnReference, AllowsAProductMoreErrorThanASimilarity) {
  // 34 u is about 2e-6. Row 0 beats row 1 by 6e-6 of |q| |x|, and row 2 by 1e-6.
  const Arrays given = {{"train", array_of<float>({3, 2}, {0.006, 1e3, 0, 1e3, 0.005, 1e3})},
                        {"queries", array_of<float>({1, 2}, {1, 0})}};
  for (const auto& [metric, unit] : {std::pair("cosine", 1e-6F), {"dot", 1e-3F}}) {
    const Answered knn("knn", {{"k", 1}, {"metric", metric}, {"scores", "on"}}, given);
    knn.expect_every_element_is_checked();
    EXPECT_TRUE(knn.with("neighbors", 0, Rows{2}).ok());
    EXPECT_THAT(knn.with("neighbors", 0, Rows{1}).message(), StartsWith("neighbors"));
    EXPECT_TRUE(knn.with<float>("scores", 0, {7 * unit}).ok());
    EXPECT_THAT(knn.with<float>("scores", 0, {9 * unit}).message(), StartsWith("scores"));
  }
}

TEST(CosineReference, HoldsMatchIdAndSimilarityToTheRule) {
  const Answered cosine("cosine", {{"among", "all"}},
                        {{"vectors", array_of<float>({5, 2}, {1, 0, 2, 0, 3, 0, 0, 0, 1, 0.004})},
                         {"ids", array_of<std::int64_t>({5}, {7, 7, 7, 8, 7})}});
  cosine.expect_every_element_is_checked();
  EXPECT_TRUE(cosine.with("match", 0, Rows{2}).ok());
  for (const std::int64_t wrong : {-1, 0, 3, 4, 5}) {
    EXPECT_THAT(cosine.with("match", 0, Rows{wrong}).message(), StartsWith("match[0]"));
  }
  EXPECT_FALSE(cosine.with("match", 3, Rows{0}).ok());
  EXPECT_TRUE(cosine.with<float>("similarity", 0, {1 - 1e-6F}).ok());
  EXPECT_FALSE(cosine.with<float>("similarity", 0, {1 - 3e-6F}).ok());
  EXPECT_FALSE(cosine.with<float>("similarity", 0, {std::nextafter(1.F, 2.F)}, 1e9).ok());
  EXPECT_FALSE(cosine.with<float>("similarity", 0, {kNan}, 1e9).ok());
}

TEST(ElementwiseReference, AdmitsRoundingAndWantsNanToStay) {
  const Answered elementwise("elementwise", {},
                             {{"xx", array_of<float>({2}, {9, 1})},
                              {"yy", array_of<float>({2}, {1, 1})},
                              {"xy", array_of<float>({2}, {0, kNan})}});
  elementwise.expect_every_element_is_checked();
  EXPECT_TRUE(elementwise.with<float>("out", 0, {1 + 5e-6F}).ok());
  EXPECT_FALSE(elementwise.with<float>("out", 0, {1 + 1e-5F}).ok());
  EXPECT_FALSE(elementwise.with<float>("out", 0, {kNan}, 1e9).ok());
  EXPECT_FALSE(elementwise.with<float>("out", 1, {1}, 1e9).ok());
}

TEST(RaggedReference, ChecksEveryElementOfEveryForm) {
  const Arrays lists{{"outer", array_of<std::int32_t>({3}, {1, 3, 4})},
                     {"inner", array_of<std::int32_t>({5}, {0, 1, 3, 4, 6})},
                     {"values", array_of<float>({6}, {9, 0, kNan, 3, 4, 5})}};
  for (const char* slice : {":,0", ":,:,-1", ":,::-1"}) {
    Answered("ragged", {{"slice", slice}, {"form", "packed"}}, lists)
        .expect_every_element_is_checked();
  }
  Answered("ragged", {{"slice", ":,-1"}, {"form", "view"}}, lists)
      .expect_every_element_is_checked();
  const Answered packed("ragged", {{"slice", ":,0"}, {"form", "packed"}}, lists);
  EXPECT_FALSE(packed.with<float>("items", 0, {-0.F}, 1e9).ok());
}

TEST(CoveredRows, AreASpreadSampleWithBothEndsWhereAllCostTooMuch) {
  const std::vector<std::int64_t> sample = covered_rows(1'000'003, 1e8, Coverage::normal);
  EXPECT_LT(sample.size(), 100'000);
  EXPECT_EQ(sample.front(), 0);
  EXPECT_EQ(sample.back(), 1'000'002);
  EXPECT_EQ(std::ranges::adjacent_find(sample, std::greater_equal()), sample.end());
  EXPECT_EQ(covered_rows(1000, 1e12, Coverage::full).size(), 1000);
  EXPECT_EQ(covered_rows(1000, 1e3, Coverage::brief).size(), 1000);
}

TEST(ForEachBlock, ThrowsTheEarliestBlocksError) {
  const auto fail_from_50 = [](std::int64_t begin, std::int64_t /*end*/) {
    if (begin >= 50) throw std::runtime_error(std::to_string(begin));
  };
  EXPECT_THAT([&] { for_each_block(1000, 10, fail_from_50); },
              testing::ThrowsMessage<std::runtime_error>(testing::StrEq("50")));
}

}  // namespace
}  // namespace bench
