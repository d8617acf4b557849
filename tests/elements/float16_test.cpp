// Every 16-bit value and every rounding boundary, against values built with ldexp.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <limits>

#include <weft/core/float16.hpp>

namespace {

using weft::bfloat16;
using weft::float16;

template <class Half>
constexpr int fraction_bits = std::is_same_v<Half, float16> ? 10 : 7;
template <class Half>
constexpr int infinity_bits = std::is_same_v<Half, float16> ? 0x7c00 : 0x7f80;

/// The value of a positive pattern. That of infinity reads as the next power of two.
template <class Half>
double value_of(int bits) {
  constexpr int one = 1 << fraction_bits<Half>, bias = infinity_bits<Half> / one / 2;
  const int exponent = bits / one, fraction = bits % one;
  return exponent == 0 ? std::ldexp(fraction, 1 - bias - fraction_bits<Half>)
                       : std::ldexp(one + fraction, exponent - bias - fraction_bits<Half>);
}

template <class Half>
float decode(int bits) {
  return Half::from_bits(static_cast<std::uint16_t>(bits));
}

template <class Half, class Source>
void expect_nearest_even() {
  for (int bits = 0; bits < infinity_bits<Half>; ++bits) {
    const auto exact = static_cast<Source>(value_of<Half>(bits));
    const auto tie = static_cast<Source>((value_of<Half>(bits) + value_of<Half>(bits + 1)) / 2);
    const auto rounds_to = [](Source x, int want) {
      return Half(x).bits() == want && Half(-x).bits() == want + 0x8000;
    };
    ASSERT_TRUE(rounds_to(exact, bits)) << exact;
    ASSERT_TRUE(rounds_to(std::nextafter(tie, Source{0}), bits)) << tie;
    ASSERT_TRUE(rounds_to(tie, bits + bits % 2)) << tie;
    ASSERT_TRUE(rounds_to(std::nextafter(tie, Source{INFINITY}), bits + 1)) << tie;
  }
  using limits = std::numeric_limits<Source>;
  EXPECT_EQ(Half(limits::max()).bits(), infinity_bits<Half>);
  EXPECT_EQ(Half(limits::infinity()).bits(), infinity_bits<Half>);
  EXPECT_EQ(Half(limits::denorm_min()).bits(), 0);
  EXPECT_TRUE(std::isnan(static_cast<float>(Half(limits::quiet_NaN()))));
}

template <class Half>
class Halves : public testing::Test {};
using Formats = testing::Types<float16, bfloat16>;
TYPED_TEST_SUITE(Halves, Formats);

TYPED_TEST(Halves, EveryPatternDecodes) {
  for (int bits = 0; bits < 0x8000; ++bits) {
    const float positive = decode<TypeParam>(bits), negative = decode<TypeParam>(bits + 0x8000);
    ASSERT_TRUE(!std::signbit(positive) && std::signbit(negative)) << bits;
    if (bits > infinity_bits<TypeParam>) {
      ASSERT_TRUE(std::isnan(positive) && std::isnan(negative)) << bits;
    } else {
      ASSERT_EQ(positive, bits == infinity_bits<TypeParam> ? HUGE_VAL : value_of<TypeParam>(bits));
      ASSERT_EQ(negative, -positive);
    }
  }
}

TYPED_TEST(Halves, RoundToNearestEvenFromEveryPrecision) {
  expect_nearest_even<TypeParam, float>();
  expect_nearest_even<TypeParam, double>();
  expect_nearest_even<TypeParam, long double>();
}

TYPED_TEST(Halves, NanWithAnyPayloadStaysNan) {
  for (const std::uint32_t bits : {0x7f800001u, 0x7fffffffu, 0xffffffffu}) {
    EXPECT_TRUE(std::isnan(static_cast<float>(TypeParam(__builtin_bit_cast(float, bits)))));
  }
}

TYPED_TEST(Halves, ComputeLikeNumbers) {
  static_assert(std::is_trivial_v<TypeParam> && sizeof(TypeParam) == 2);
  constexpr TypeParam three = 3, half = 0.5;
  static_assert(std::is_same_v<decltype(three * half), TypeParam>);
  static_assert(std::is_same_v<decltype(three * 2), float> && std::is_same_v<decltype(three * 2.0), double>);
  static_assert(three + half == 3.5 && three - half == 2.5f && three / half == 6 && -three < half);
  TypeParam x{};
  x += 4;
  x *= half;
  x -= 0.5;
  x /= 3.0f;
  EXPECT_EQ(x, half);
}

TEST(Bfloat16, WideIntegersRoundOnce) {
  EXPECT_EQ(bfloat16((1 << 30) + (1 << 22) + 1), 0x1.02p30f);
  EXPECT_EQ(bfloat16((1L << 62) + (1L << 54)), 0x1p62f);
  EXPECT_EQ(bfloat16((1L << 62) + (1L << 54) + 1), 0x1.02p62f);
  EXPECT_EQ(bfloat16(-(1L << 62) - (1L << 54) - 1), -0x1.02p62f);
  EXPECT_EQ(bfloat16(-(1L << 62) - (3L << 54) + 1), -0x1.02p62f);
  EXPECT_EQ(bfloat16(UINT64_MAX), 0x1p64f);
}

using half_limits = std::numeric_limits<float16>;
static_assert(half_limits::max() == 65504 && half_limits::lowest() == -65504 &&
              half_limits::min() == 0x1p-14);
static_assert(half_limits::epsilon() == 0x1p-10 && half_limits::denorm_min() == 0x1p-24);
static_assert(half_limits::digits10 == 3 && half_limits::max_digits10 == 5);
static_assert(half_limits::min_exponent10 == -4 && half_limits::max_exponent10 == 4);
static_assert(half_limits::infinity().bits() == 0x7c00 && half_limits::quiet_NaN().bits() == 0x7e00);

using brain_limits = std::numeric_limits<bfloat16>;
static_assert(brain_limits::max() == 0x1.fep127 && brain_limits::min() == 0x1p-126);
static_assert(brain_limits::epsilon() == 0x1p-7 && brain_limits::max_digits10 == 4);
static_assert(brain_limits::min_exponent10 == -37 && brain_limits::max_exponent10 == 38);

}  // namespace
