// Result types, wrapping and accuracy, for elements other than double.
#include "reduce/expect_reduction.hpp"

namespace {

using namespace weft;
using std::int64_t;
using std::int8_t;
using std::uint64_t;
using std::uint8_t;
using test::expect_reduction;
using test::mostly;
using test::space;

template <class T, class Result, class... Reducer>
constexpr bool gives =
    std::conjunction_v<std::is_same<decltype(reduce(array<T, 1, space>(), Reducer{})), Result>...>;

template <class T, class Total, class Mean, class Real = Mean>
constexpr bool has_result_types =
    gives<T, Total, reducers::sum, reducers::prod> && gives<T, T, reducers::min, reducers::max> &&
    gives<T, index_t, reducers::argmin, reducers::argmax, reducers::count_nonzero> &&
    gives<T, bool, reducers::any_of, reducers::all_of> && gives<T, Mean, reducers::mean> &&
    gives<T, Real, reducers::var, reducers::stddev, reducers::l2_norm>;

static_assert(has_result_types<bool, int64_t, double> && gives<bool, double, reducers::logsumexp>);
static_assert(has_result_types<int8_t, int64_t, double> && gives<int8_t, double, reducers::logsumexp>);
static_assert(has_result_types<uint8_t, uint64_t, double> && gives<uint8_t, double, reducers::logsumexp>);
static_assert(has_result_types<int64_t, int64_t, double> && gives<int64_t, double, reducers::logsumexp>);
static_assert(has_result_types<float16, float16, float16> && gives<float16, float16, reducers::logsumexp>);
static_assert(has_result_types<float, float, float> && gives<float, float, reducers::logsumexp>);
static_assert(has_result_types<double, double, double> && gives<double, double, reducers::logsumexp>);
static_assert(has_result_types<complex<float>, complex<float>, complex<float>, float>);

TEST(ReduceTypes, Bool) {
  const auto x = mostly(false, 300, {{200, true}, {250, true}, {299, true}});
  expect_reduction(reducers::mean{}, x, 0.01);
  expect_reduction(reducers::argmax{}, x, index_t{200});
  expect_reduction(reducers::min{}, x, false);
  expect_reduction(reducers::min{}, mostly(true, 300), true);
}

TEST(ReduceTypes, SmallIntegersAreWidened) {
  expect_reduction(reducers::sum{}, mostly<int8_t>(-128, 2500), int64_t{-320000});
  expect_reduction(reducers::sum{}, mostly<uint8_t>(255, 2500), uint64_t{637500});
  expect_reduction(reducers::prod{}, mostly<int8_t>(-128, 5), -(int64_t{1} << 35));
  expect_reduction(reducers::l2_norm{}, mostly<int8_t>(-128, 100), 1280.0);
  expect_reduction(reducers::stddev{}, std::vector<uint8_t>{255, 1}, 127.0);
  expect_reduction(reducers::logsumexp{}, std::vector<uint8_t>{0, 255, 255}, 255 + std::log(2.0));
  expect_reduction(reducers::argmin{}, mostly<uint8_t>(255, 100), index_t{0});
}

TEST(ReduceTypes, Int64KeepsEveryBit) {
  constexpr int64_t big = int64_t{1} << 62;
  expect_reduction(reducers::sum{}, std::vector{big, int64_t{1}, int64_t{2}}, big + 3);
  expect_reduction(reducers::sum{}, std::vector{big, big}, int64_t{INT64_MIN});
  expect_reduction(reducers::mean{}, mostly(big, 100), 0x1p62);
  expect_reduction(reducers::max{}, mostly(-big, 100, {{77, 1 - big}}), 1 - big);
}

TEST(ReduceTypes, Float16IsAddedInAWiderType) {
  expect_reduction(reducers::sum{}, mostly(float16(1.0F), 5000), float16(5000.0F));
  expect_reduction(reducers::sum{}, mostly(float16(60000.0F), 2), float16(HUGE_VALF));
  expect_reduction(reducers::mean{}, mostly(float16(60000.0F), 100), float16(60000.0F));
  expect_reduction(reducers::max{}, mostly(float16(1.0F), 100, {{50, float16(NAN)}}), float16(NAN));
}

TEST(ReduceTypes, Complex) {
  using number = complex<float>;
  const std::vector<number> z = {{1, 2}, {3, -4}, {3, 5}, {0, 1}};
  expect_reduction(reducers::sum{}, z, number(7, 4));
  expect_reduction(reducers::prod{}, z, number(-61, 23));
  expect_reduction(reducers::var{}, z, 12.1875F);
  expect_reduction(reducers::argmax{}, z, index_t{2});
  expect_reduction(reducers::argmax{}, std::vector<number>{{9, 9}, {0, NAN}, {NAN, 0}}, index_t{1});
  expect_reduction(reducers::count_nonzero{}, z, index_t{4});
}

// The largest relative error of reducing `terms` to the shape `kept`, where every result should be `exact`.
template <class Reducer, int N>
double worst_error(const Reducer& reducer, const view<const float, N, space>& terms, const shape_t<N>& kept,
                   double exact) {
  array<float, N, space> out(kept);
  reduce_into(out, terms, reducer);
  double worst = 0;
  for (const float found : out.template to<host>()) {
    worst = std::isnan(found) ? HUGE_VAL : std::max(worst, std::abs(found / exact - 1));
  }
  return worst;
}

TEST(Accuracy, FloatSumsAlongEverySetOfAxes) {
  const auto tenths = full<float, space>(shape(1 << 22), 0.1F);
  for (const auto& extents : {shape(1 << 20, 2, 2), shape(2, 1 << 20, 2), shape(2, 2, 1 << 20),
                              shape(1 << 14, 4, 64), shape(128, 128, 256)}) {
    for (int axis_set = 1; axis_set < 8; ++axis_set) {
      shape_t<3> kept = extents;
      double exact = 0.1F;
      for (int axis = 0; axis < 3; ++axis) {
        if ((axis_set >> axis & 1) != 0) exact *= static_cast<double>(std::exchange(kept[axis], 1));
      }
      EXPECT_LT(worst_error(reducers::sum{}, reshape(tenths, extents), kept, exact), 4e-6)
          << extents[0] << " by " << extents[1] << " by " << extents[2] << ", axis set " << axis_set;
    }
  }
}

// Reduces copies of `terms` along a contiguous and along a strided axis.
template <class Reducer>
void expect_accurate(const Reducer& reducer, const array<float, 1>& terms, double exact) {
  for (const layout order : {layout::row_major, layout::column_major}) {
    array<float, 2, space> rows(shape(20, terms.size()), order);
    rows.view() = terms.to<space>();
    EXPECT_LT(worst_error(reducer, std::as_const(rows).view(), shape(20, 1), exact), 4e-6)
        << "stride " << rows.strides()[1];
  }
}

TEST(Accuracy, LogsumexpOfASlowRamp) {
  array<float, 1> ramp(shape(300'000));
  double total = 0;
  for (index_t i = 0; i < ramp.size(); ++i) {
    // The result is near 1, where an error in the sum is not hidden by the logarithm.
    ramp(i) = static_cast<float>(1e-5 * static_cast<double>(i) - 13.5);
    total += std::exp(double{ramp(i)});
  }
  expect_accurate(reducers::logsumexp{}, ramp, std::log(total));
}

TEST(Accuracy, FloatVarianceWithALargeMean) {
  array<float, 1> terms(shape(300'000));
  for (index_t i = 0; i < terms.size(); ++i) terms(i) = static_cast<float>(10'000'000 + i % 3);
  expect_accurate(reducers::var{}, terms, 2.0 / 3);
}

TEST(Accuracy, FloatProductsWhoseLanesWouldOverflow) {
  array<float, 1> terms = arange<float>(64);
  EXPECT_EQ(prod(terms.to<space>()), 0.0F);
  for (index_t i = 0; i < terms.size(); ++i) terms(i) = i % 2 == 0 ? 1024.0F : 1 / 1024.0F;
  EXPECT_EQ(prod(terms.to<space>()), 1.0F);
}

TEST(LargeReduce, AllPairsOfManyPoints) {
  constexpr index_t n = 50'000;
  const array<double, 1, space> x = cast<double>(arange<index_t, space>(n) % 2);
  const auto dx = x.view(whole, newaxis) - x;
  // Half of the pairs are 1 apart.
  EXPECT_EQ(sum(dx * dx + dx * dx + dx * dx), 1.5 * n * n);
}

TEST(Pitfalls, SumOfMoreOnesThanAByteHolds) {
  expect_reduction(reducers::sum{}, mostly<int8_t>(1, 300), int64_t{300});
  expect_reduction(reducers::sum{}, mostly(true, 300), int64_t{300});
}

TEST(Pitfalls, SumOfMoreOnesThanAFloatCounts) {
  const auto a = ones<float, space>(shape(1 << 25, 2));
  EXPECT_EQ(sum(flatten(a).view(slice(none, 1 << 25))), 33554432.0F);
  EXPECT_EQ(sum(a.view(whole, 0)), 33554432.0F);
  EXPECT_VALUES(sum(a, axes(0)), 33554432.0F, 33554432.0F);
}

TEST(LargePitfalls, PositionsAndSizesBeyond32Bits) {
  constexpr index_t positions = (index_t{1} << 32) + 5;
  EXPECT_EQ(argmax(arange<index_t, space>(positions)), positions - 1);

  constexpr index_t size = (index_t{1} << 31) + 7;
  auto bytes = ones<int8_t, space>(shape(size));
  bytes += bytes;
  bytes.view(-1) = 5;
  EXPECT_EQ(sum(bytes), 2 * size + 3);
  EXPECT_VALUES(bytes.view(slice(none, none, size / 2)), 2, 2, 5);
}

}  // namespace
