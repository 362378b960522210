#include "harness/core/dtype.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "harness/data/convert.hpp"

namespace bench {
namespace {

constexpr double kInfinite = std::numeric_limits<double>::infinity();

Array array_of(DType dtype, const std::vector<double>& parts) {
  Array array(dtype, {std::ssize(parts) / (is_complex(dtype) ? 2 : 1)});
  from_doubles(part_type(dtype), parts.data(), std::ssize(parts), array.data);
  return array;
}

double value_of_code(DType dtype, std::uint16_t code) {
  double value = 0;
  to_doubles(dtype, &code, 1, &value);
  return value;
}

TEST(Types, KnownCodesHaveTheirValues) {
  EXPECT_EQ(value_of_code(DType::f16, 0x3C00), 1);
  EXPECT_EQ(value_of_code(DType::f16, 0x8001), -0x1p-24);
  EXPECT_EQ(value_of_code(DType::f16, 0x7C00), kInfinite);
  EXPECT_EQ(value_of_code(DType::bf16, 0x4049), 3.140625);
  EXPECT_EQ(value_of_code(DType::f8e4m3, 0x7E), 448);
  EXPECT_TRUE(std::isnan(value_of_code(DType::f8e4m3, 0x7F)));
  EXPECT_EQ(value_of_code(DType::f8e5m2, 0xFB), -57344);
}

TEST(Types, EveryNarrowFloatRoundsToNearestEven) {
  for (const DType dtype : {DType::f16, DType::bf16, DType::f8e4m3, DType::f8e5m2}) {
    SCOPED_TRACE(to_string(dtype));
    for (std::uint16_t code = 0; value_of_code(dtype, code) < info_of(dtype).largest; ++code) {
      const double low = value_of_code(dtype, code), high = value_of_code(dtype, code + 1);
      const double middle = (low + high) / 2;
      ASSERT_LT(low, high);
      ASSERT_EQ(rounded_to(dtype, -high), -high);
      ASSERT_EQ(rounded_to(dtype, std::nextafter(middle, 0)), low);
      ASSERT_EQ(rounded_to(dtype, std::nextafter(middle, kInfinite)), high);
      ASSERT_EQ(rounded_to(dtype, middle), code % 2 == 0 ? low : high);
    }
    EXPECT_EQ(rounded_to(dtype, 1e-300), 0);
    EXPECT_FALSE(std::isfinite(rounded_to(dtype, 1e300)));
    EXPECT_EQ(can_hold(dtype, kInfinite), dtype != DType::f8e4m3);
  }
}

TEST(Types, PoisonIsToldFromNaNAndFromBothBools) {
  for (const TypeInfo& type : kTypes) {
    SCOPED_TRACE(type.name);
    const DType dtype = parse_dtype(type.numpy_name);
    const Array array(dtype, {1});
    std::memset(array.data, poison_byte(dtype), array.bytes());
    EXPECT_EQ(array.is_poison(0), type.poison_is_distinct);
    if (type.roundoff == 0) continue;
    EXPECT_FALSE(std::abs(array.parts().number(0)) < 1e37);
    EXPECT_FALSE(converted(array_of(DType::f64, {-std::nan("")}), dtype).is_poison(0));
  }
  EXPECT_EQ(value_of_code(DType::boolean, poison_byte(DType::boolean)), 254);
}

TEST(Types, EachConvertsToEveryOther) {
  for (const TypeInfo& from : kTypes) {
    const Array source = converted(array_of(DType::f64, {1, 0, 1}), parse_dtype(from.name));
    for (const TypeInfo& to : kTypes) {
      EXPECT_FALSE(first_unfit(source, parse_dtype(to.name)));
      const Array back = converted(converted(source, parse_dtype(to.name)), DType::i32);
      EXPECT_EQ(std::vector(back.as<int>(), back.as<int>() + 3), (std::vector{1, 0, 1}))
          << from.name << " to " << to.name;
    }
  }
}

TEST(Types, FindsWhatATypeCannotHold) {
  EXPECT_EQ(first_unfit(array_of(DType::f32, {1, 65504, 7e4}), DType::f16), 2);
  EXPECT_EQ(first_unfit(array_of(DType::f16, {1, 2.5}), DType::i8), 1);
  EXPECT_EQ(first_unfit(array_of(DType::u8, {0, 1, 2}), DType::boolean), 2);
  EXPECT_EQ(first_unfit(array_of(DType::c64, {1, 0, 1, 1}), DType::f64), 1);

  const Array wide(DType::u64, {1});
  *wide.as<std::uint64_t>() = std::numeric_limits<std::int64_t>::max();
  EXPECT_FALSE(first_unfit(wide, DType::i64));
  EXPECT_EQ(converted(wide, DType::i64).element_text(0), "9223372036854775807");
}

TEST(Types, ElementsReadAsText) {
  EXPECT_EQ(array_of(DType::c64, {0.5, -2}).element_text(0), "0.5-2i");
  EXPECT_EQ(array_of(DType::boolean, {1}).element_text(0), "true");
  EXPECT_EQ(array_of(DType::bf16, {3.14159}).element_text(0), "3.140625");
}

}  // namespace
}  // namespace bench
