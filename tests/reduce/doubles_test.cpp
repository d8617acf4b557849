// Every reduction of doubles, and the forms that a reduction takes.
#include "reduce/expect_reduction.hpp"

namespace {

using namespace weft;
using test::mostly;
using test::numbered;
using test::space;
using line = array<double, 1, space>;
using matrix = array<double, 2, space>;
using terms = std::vector<double>;

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double no_number = std::numeric_limits<double>::quiet_NaN();
const slice backwards(none, none, -1);

using test::expect_reduction;

TEST(Reduce, EachByItsName) {
  const line a = {3, -1, 0, 4, -1, 4};
  EXPECT_EQ(sum(a), 9);
  EXPECT_EQ(prod(a.view(slice(3, none))), -16);
  EXPECT_EQ(min(a), -1);
  EXPECT_EQ(max(a), 4);
  EXPECT_EQ(argmin(a), 1);
  EXPECT_EQ(argmax(a), 3);
  EXPECT_EQ(mean(a), 1.5);
  EXPECT_DOUBLE_EQ(var(a), 29.5 / 6);
  EXPECT_DOUBLE_EQ(stddev(a), std::sqrt(29.5 / 6));
  EXPECT_DOUBLE_EQ(reduce(a, reducers::var{.ddof = 1}), 29.5 / 5);
  EXPECT_DOUBLE_EQ(l2_norm(a), std::sqrt(43.0));
  EXPECT_DOUBLE_EQ(logsumexp(a), std::log(std::exp(3.0) + 2 * std::exp(-1.0) + 1 + 2 * std::exp(4.0)));
  EXPECT_TRUE(any_of(a));
  EXPECT_FALSE(all_of(a));
  EXPECT_EQ(count_nonzero(a), 5);
}

TEST(Reduce, NoTerms) {
  const terms nothing;
  expect_reduction(reducers::sum{}, nothing, 0.0);
  expect_reduction(reducers::prod{}, nothing, 1.0);
  expect_reduction(reducers::mean{}, nothing, no_number);
  expect_reduction(reducers::var{}, nothing, no_number);
  expect_reduction(reducers::stddev{}, nothing, no_number);
  expect_reduction(reducers::l2_norm{}, nothing, 0.0);
  expect_reduction(reducers::any_of{}, nothing, false);
  expect_reduction(reducers::all_of{}, nothing, true);
  expect_reduction(reducers::count_nonzero{}, nothing, index_t{0});
  EXPECT_SHAPE_ERROR("min: shape (0,)", min(line()));
  EXPECT_SHAPE_ERROR("argmin", argmin(line()));
  EXPECT_SHAPE_ERROR("argmax: shape (2, 0)", argmax(matrix(shape(2, 0)), axes(1)));
  EXPECT_EQ(max(matrix(shape(2, 0)), axes(0)).shape(), shape(0));
}

// Lengths and places that put the odd term in a short loop, a full vector, a remainder and a later tile.
const std::pair<std::size_t, std::size_t> places[] = {{2, 0},   {3, 2},    {70, 33},
                                                      {70, 69}, {2500, 0}, {2500, 2100}};

TEST(Reduce, NaNSpreads) {
  for (const auto& [count, place] : places) {
    SCOPED_TRACE(testing::Message() << place << " of " << count);
    const terms x = mostly(1.0, count, {{count - 1, no_number}, {place, no_number}});
    expect_reduction(reducers::sum{}, x, no_number);
    expect_reduction(reducers::prod{}, x, no_number);
    expect_reduction(reducers::min{}, x, no_number);
    expect_reduction(reducers::max{}, x, no_number);
    expect_reduction(reducers::argmin{}, x, static_cast<index_t>(place));
    expect_reduction(reducers::argmax{}, x, static_cast<index_t>(place));
    expect_reduction(reducers::mean{}, x, no_number);
    expect_reduction(reducers::var{}, x, no_number);
    expect_reduction(reducers::l2_norm{}, x, no_number);
    expect_reduction(reducers::logsumexp{}, x, no_number);
    expect_reduction(reducers::logsumexp{}, mostly(-inf, count, {{place, no_number}}), no_number);
    expect_reduction(reducers::logsumexp{}, mostly(inf, count, {{place, no_number}}), no_number);
    expect_reduction(reducers::all_of{}, x, true);
    expect_reduction(reducers::any_of{}, mostly(-0.0, count, {{place, no_number}}), true);
    expect_reduction(reducers::count_nonzero{}, mostly(-0.0, count, {{place, no_number}}), index_t{1});
  }
}

TEST(Reduce, Infinities) {
  for (const auto& [count, place] : places) {
    SCOPED_TRACE(testing::Message() << place << " of " << count);
    const terms x = mostly(1.0, count, {{place, inf}});
    expect_reduction(reducers::sum{}, x, inf);
    expect_reduction(reducers::sum{}, mostly(-inf, count, {{place, inf}}), no_number);
    expect_reduction(reducers::prod{}, x, inf);
    expect_reduction(reducers::mean{}, x, inf);
    expect_reduction(reducers::var{}, x, no_number);
    expect_reduction(reducers::l2_norm{}, x, inf);
    expect_reduction(reducers::logsumexp{}, x, inf);
    expect_reduction(reducers::logsumexp{}, mostly(-inf, count, {{place, -2000.0}}), -2000.0);
    expect_reduction(reducers::max{}, mostly(-inf, count), -inf);
    expect_reduction(reducers::argmax{}, mostly(-inf, count), index_t{0});
    expect_reduction(reducers::argmin{}, mostly(inf, count), index_t{0});
  }
}

TEST(Reduce, VarianceOfEqualHugeTermsIsZero) {
  expect_reduction(reducers::var{}, mostly(1e300, 2500), 0.0);
  expect_reduction(reducers::var{.ddof = 1}, terms{4}, no_number);
}

TEST(Reduce, OverAnySetOfAxes) {
  const auto a = numbered<space>(shape(2, 3, 2), layout::column_major);
  EXPECT_VALUES(sum(a, axes(2, 0)), 14, 22, 30);
  EXPECT_VALUES(sum(a, axes(-2)), 6, 9, 24, 27);
  EXPECT_EQ(sum(a, axes(1)).strides(), shape(2, 1));
  EXPECT_EQ(sum(a, axes(0, -1), keepdims).shape(), shape(1, 3, 1));
  EXPECT_EQ(sum(a, axes(0, 1, 2)).to<host>()(), 66);
  EXPECT_VALUES(sum(a.view(0, 1), axes()), 2, 3);
  EXPECT_EQ(sum(a.view(1, 2, 0)), 10);
  EXPECT_EQ(sum(broadcast_to(a, shape(5, 2, 3, 2))), 330);
  EXPECT_SHAPE_ERROR("sum: axis 3 is out of range for rank 3", sum(a, axes(3)));
  EXPECT_SHAPE_ERROR("mean: axes (2, -1) repeat", mean(a, axes(2, -1)));
}

TEST(Reduce, PositionsCountInRowMajorOrder) {
  matrix a(shape(2, 3), layout::column_major);
  a = {{0, 0, 7}, {7, 0, 0}};
  EXPECT_EQ(argmax(a), 2);
  EXPECT_EQ(argmax(transpose(a)), 1);
  EXPECT_EQ(argmax(a.view(whole, backwards)), 0);
  EXPECT_VALUES(argmax(a, axes(1, 0)), 2);
  EXPECT_VALUES(argmin(a.view(backwards), axes(0)), 1, 0, 0);
}

// The distance between the extremes, which needs every optional member of a reducer.
struct spread {
  struct interval {
    double low, high;
  };
  WEFT_FN interval identity() const { return {HUGE_VAL, -HUGE_VAL}; }
  WEFT_FN interval lift(double term) const { return {term, term}; }
  WEFT_FN interval combine(interval a, interval b) const {
    return {a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
  }
  WEFT_FN double finish(interval all, index_t count) const { return count > 0 ? all.high - all.low : 0; }
};

TEST(Reduce, WithAUsersReducer) {
  expect_reduction(spread{}, mostly(1.0, 2500, {{7, -2.0}, {2400, 5.0}}), 7.0);
  expect_reduction(spread{}, terms(), 0.0);
}

TEST(ReduceInto, OverwritesOverTheUnitAxes) {
  const auto a = numbered<space>(shape(2, 3));
  matrix columns = {{9, 9, 9}}, rows = {{9}, {9}};
  array<double, 0, space> total = {9};
  reduce_into(columns, a, reducers::sum{});
  reduce_into(rows, a, reducers::max{});
  reduce_into(total, a, reducers::sum{});
  EXPECT_VALUES(columns, 3, 5, 7);
  EXPECT_VALUES(rows, 2, 5);
  EXPECT_VALUES(total, 15);
  reduce_into(columns, a.view(slice(0, 0)), reducers::prod{});
  EXPECT_VALUES(columns, 1, 1, 1);
  EXPECT_SHAPE_ERROR("sum: cannot reduce (3, 2) into (1, 3)",
                     reduce_into(columns, transpose(a), reducers::sum{}));
}

TEST(ReduceInto, WritesOnlyTheElementsOfAView) {
  auto out = zeros<double, space>(shape(2, 5));
  reduce_into(out.view(slice(1, 2), slice(none, none, -2)), numbered<space>(shape(2, 3)), reducers::sum{});
  EXPECT_VALUES(out, 0, 0, 0, 0, 0, 7, 0, 5, 0, 3);
  EXPECT_SHAPE_ERROR("repeats", reduce_into(adapt<space>(out.data(), shape(1, 3), shape(0, 0)),
                                            numbered<space>(shape(2, 3)), reducers::sum{}));
}

TEST(ReduceInto, MayOverlapItsInput) {
  constexpr index_t n = 300;
  auto a = numbered<space>(shape(n, n));
  // The sum of the first row lands in the last.
  reduce_into(a.view(backwards, slice(0, 1)), a, reducers::sum{});
  const auto result = a.to<host>();
  for (index_t row = 0; row < n; ++row) {
    ASSERT_EQ(result(n - 1 - row, 0), static_cast<double>(2 * row * n * n + n * (n - 1)) / 2);
  }
}

TEST(ReduceInto, AllocatesLittleScratch) {
  const auto a = ones<double, space>(shape(1 << 22));
  for (const auto& extents :
       {shape(1, 1 << 22), shape(1 << 11, 1 << 11), shape(1 << 19, 8), shape(32, 1 << 17)}) {
    for (const auto& kept : {shape(1, extents[1]), shape(extents[0], 1)}) {
      matrix out(kept);
      const std::size_t before = memory_statistics<space>().bytes_in_use;
      reset_peak_memory<space>();
      reduce_into(out, reshape(a, extents), reducers::var{});
      EXPECT_LE(memory_statistics<space>().peak_bytes - before, 8'000'000U) << kept[0] << " by " << kept[1];
      EXPECT_EQ(memory_statistics<space>().bytes_in_use, before);
    }
  }
}

TEST(LargeReduce, AnExpressionNeedsNoTemporaryAndScratchStaysBelowThreePercent) {
  const auto a = ones<double, space>(shape(8192, 8192));
  for (const int axis : {0, 1}) {
    const std::size_t before = memory_statistics<space>().bytes_in_use;
    reset_peak_memory<space>();
    const line result = sum(a + a, axes(axis));
    const std::size_t scratch = memory_statistics<space>().peak_bytes - before - 8192 * sizeof(double);
    EXPECT_LE(scratch, sizeof(double) * 8192 * 8192 * 3 / 100);
    EXPECT_EQ(test::values(result), terms(8192, 16384));
  }
}

TEST(Pitfalls, FillOfAStridedView) {
  line a = {1, 2, 3, 4, 5, 6};
  const auto every_other = a.view(slice(none, none, 2));
  EXPECT_EQ(sum(every_other), 9);
  every_other = 0;
  EXPECT_VALUES(a, 0, 2, 0, 4, 0, 6);
}

TEST(Pitfalls, MaximumOfNegativeNumbers) {
  expect_reduction(reducers::max{}, terms{-3, -1, -7}, -1.0);
  expect_reduction(reducers::argmax{}, terms{-3, -1, -7}, index_t{1});
}

TEST(Pitfalls, NaNWinsTheMaximum) {
  expect_reduction(reducers::argmax{}, terms{3, no_number, 1, 5}, index_t{1});
  expect_reduction(reducers::max{}, terms{3, no_number, 1, 5}, no_number);
}

TEST(Pitfalls, SumOverTheFirstAxis) {
  const matrix a = {{1, 1, 1, 0}, {1, 1, 1, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}};
  EXPECT_VALUES(sum(a, axes(0)), 3, 3, 2, 1);
}

TEST(Pitfalls, SumOverAUnitAxisThatIsKept) {
  const auto result = sum(ones<double, space>(shape(1, 1, 2, 4)), axes(1), keepdims);
  EXPECT_EQ(result.shape(), shape(1, 1, 2, 4));
  EXPECT_EQ(test::values(result), terms(8, 1));
}

TEST(Pitfalls, SumAndMaximumOfNothing) {
  EXPECT_VALUES(sum(matrix(shape(0, 3)), axes(0)), 0, 0, 0);
  EXPECT_SHAPE_ERROR("max: shape (0, 3)", max(matrix(shape(0, 3))));
}

TEST(Pitfalls, VarianceWithALargeMean) {
  expect_reduction(reducers::var{}, terms{1e8 + 1, 1e8 + 2, 1e8 + 3}, 2.0 / 3);
}

TEST(Pitfalls, LogsumexpAtTheExtremes) {
  expect_reduction(reducers::logsumexp{}, terms{1000, 1000}, 1000.6931471805599);
  expect_reduction(reducers::logsumexp{}, terms{-inf, -inf}, -inf);
  expect_reduction(reducers::logsumexp{}, terms{inf, 1}, inf);
  expect_reduction(reducers::logsumexp{}, terms(), -inf);
}

}  // namespace
