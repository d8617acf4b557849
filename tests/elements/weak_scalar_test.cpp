// C++ scalars beside arrays take their type as Python's do in NumPy 2.
#include <cstdint>

#include "evaluate.hpp"

namespace {

using test::download;
using test::same;
using test::upload;
using test::values;
using weft::bfloat16;
using weft::complex;
using weft::float16;

template <class T>
const weft::array<T, 1, test::space>& of();

#define GIVES(expression, ...) \
  static_assert(std::is_same_v<typename decltype(expression)::value_type, __VA_ARGS__>)

GIVES(of<std::int8_t>() + 1L, std::int8_t);
GIVES(1 - of<std::uint64_t>(), std::uint64_t);
GIVES(of<std::int8_t>() + true, std::int8_t);
GIVES(of<bool>() + 1, std::int64_t);
GIVES(of<bool>() & true, bool);
GIVES(of<int>() * 0.5f, double);
GIVES(of<float>() * 2.0, float);
GIVES(of<float>() * 2.0L, float);
GIVES(of<float16>() / 3, float16);
GIVES(of<float>() * complex<double>(), complex<float>);
GIVES(of<float16>() * std::complex<double>(), complex<float>);
GIVES(of<std::int8_t>() * complex<float>(), complex<double>);
GIVES(of<complex<float>>() * 2.0, complex<float>);
GIVES(of<std::int8_t>() * float16(), float16);
GIVES(of<float16>() * bfloat16(), float);
GIVES(pow(of<int>(), 2), double);
GIVES(pow(2.0, of<float>()), float);
GIVES(ldexp(of<float>(), 3), float);
GIVES(clip(of<float>(), 0, 1.0), float);
GIVES(clip(of<int>(), 0, 0.5), double);
GIVES(where(of<bool>(), 1, 0), std::int64_t);
GIVES(where(of<float>(), 1.0, 0), double);
GIVES(where(of<double>(), of<std::int8_t>(), 0), std::int8_t);

TEST(WeakScalars, ComputeInTheTypeOfTheArray) {
  EXPECT_TRUE(same(download(upload(values<std::int8_t>{127, 1}) + 1), values<std::int8_t>{-128, 2}));
  EXPECT_TRUE(same(download(upload(values<int>{3}) * 0.5), values<double>{1.5}));
  EXPECT_TRUE(same(download(upload(values<float>{0.1f}) == 0.1), values<bool>{true}));
  EXPECT_TRUE(same(download(where(upload(values<bool>{true, false}), 7, -1)), values<std::int64_t>{7, -1}));
}

TEST(WeakScalars, ARealStaysRealBesideComplexElements) {
  using complexes = values<complex<float>>;
  EXPECT_TRUE(same(download(2.0 * upload(complexes{{INFINITY, 1}})), complexes{{INFINITY, 2}}));
  EXPECT_TRUE(same(download(upload(values<float>{2}) * std::complex<double>(0, 1)), complexes{{0, 2}}));
}

TEST(WeakScalars, AnIntegerThatDoesNotFitThrows) {
  const auto bytes = upload(values<std::uint8_t>{1});
  EXPECT_THROW(bytes * -1, weft::error);
  EXPECT_THROW(where(bytes, bytes, 256), weft::error);
  try {
    download(bytes + 300);
    FAIL();
  } catch (const weft::error& failure) {
    EXPECT_STREQ(failure.what(), "add: the integer 300 does not fit uint8");
  }
}

TEST(WeakScalars, NeedNotFitWhereTheResultIsNoInteger) {
  const auto bytes = upload(values<std::uint8_t>{0, 2});
  EXPECT_TRUE(same(download(fmax(bytes, 300)), values<double>{300, 300}));
  EXPECT_TRUE(same(download(bytes && 256), values<bool>{false, true}));
}

template <class T, class Scalar>
void expect_exact_comparisons(const values<T>& elements, std::initializer_list<Scalar> scalars) {
  const auto array = upload(elements);
  // A long double holds every 64-bit integer.
  values<long double> wide(elements.size());
  std::copy(std::begin(elements), std::end(elements), std::begin(wide));
  for (const Scalar scalar : scalars) {
    SCOPED_TRACE(scalar);
    const auto exact = static_cast<long double>(scalar);
    EXPECT_TRUE(same(download(array < scalar), values<bool>(wide < exact)));
    EXPECT_TRUE(same(download(array <= scalar), values<bool>(wide <= exact)));
    EXPECT_TRUE(same(download(scalar < array), values<bool>(exact < wide)));
    EXPECT_TRUE(same(download(scalar <= array), values<bool>(exact <= wide)));
    EXPECT_TRUE(same(download(scalar == array), values<bool>(exact == wide)));
  }
}

TEST(WeakScalars, CompareExactlyWhetherOrNotTheyFit) {
  expect_exact_comparisons(values<std::int8_t>{-128, 0, 127}, {-129, -128, 0, 127, 128, 256});
  expect_exact_comparisons(values<std::uint64_t>{0, 1UL << 63, UINT64_MAX}, {INT64_MIN, -1L, 0L, INT64_MAX});
}

}  // namespace
