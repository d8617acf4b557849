// Expressions and the statements that evaluate them. Most tests share `x + y` on doubles, since each
// other form is compiled anew.
#include <cmath>

#include "array/expect.hpp"
#include "support/space.hpp"

namespace {

using namespace weft;
using test::numbered;
using test::space;
using line = array<double, 1, space>;
using matrix = array<double, 2, space>;

const slice backwards(none, none, -1);

std::size_t allocations() { return memory_statistics<space>().allocations; }

template <class T>
using of = const array<T, 1, space>&;
static_assert(std::is_same_v<decltype(std::declval<of<std::int8_t>>() + 1)::value_type, std::int8_t>);
static_assert(std::is_same_v<decltype(std::declval<of<float>>() * 2.0)::value_type, float>);
static_assert(std::is_same_v<decltype(std::declval<of<int>>() * 0.5)::value_type, double>);
static_assert(std::is_same_v<decltype(sqrt(std::declval<of<bool>>()))::value_type, double>);

TEST(Expression, ComputesNothingUntilItIsAssigned) {
  line a = {1, 2};
  const std::size_t before = allocations();
  const auto twice = a + a;
  EXPECT_EQ(allocations(), before);
  a = 5;
  EXPECT_VALUES(eval(twice), 10, 10);
}

TEST(Expression, Broadcasts) {
  const line row = {1, 2, 3};
  const matrix column = {{10}, {20}};
  EXPECT_EQ((row + column).shape(), shape(2, 3));
  EXPECT_VALUES(row + column, 11, 12, 13, 21, 22, 23);
  EXPECT_VALUES(row + column.view(1, 0), 21, 22, 23);
  EXPECT_EQ(eval(column + row.view(slice(0, 0))).shape(), shape(2, 0));
  EXPECT_SHAPE_ERROR("add: cannot broadcast (3, 4) with (5,)", matrix(shape(3, 4)) + line(shape(5)));
}

TEST(Expression, HasEveryKindOfView) {
  const auto table = line{1, 2, 3} + matrix{{10}, {20}};
  EXPECT_VALUES(table.view(-1, backwards), 23, 22, 21);
  EXPECT_VALUES(table.view(1, 2), 23);
  EXPECT_EQ(table.view(whole, newaxis, 0).shape(), shape(2, 1));
  EXPECT_VALUES(transpose(table), 11, 21, 12, 22, 13, 23);
  EXPECT_VALUES(diagonal(table, 1), 12, 23);
  EXPECT_VALUES(broadcast_to(table.view(whole, slice(0, 1)), shape(2, 2)), 11, 11, 21, 21);
  EXPECT_SHAPE_ERROR("reshape", flatten(table));
  const auto a = numbered<space>(shape(2, 3));
  EXPECT_VALUES(reshape(a + a, shape(3, 2)).view(whole, 1), 2, 6, 10);
}

TEST(Expression, GivesARowMajorArray) {
  const matrix a = numbered<space>(shape(2, 3), layout::column_major);
  EXPECT_EQ(matrix(a + a).strides(), shape(3, 1));
  EXPECT_VALUES(a + a, 0, 2, 4, 6, 8, 10);
}

struct weighted {
  double weight;
  WEFT_FN double operator()(double x, double y) const { return weight * x + y; }
};

TEST(Expression, MapsAUsersFunction) {
  EXPECT_VALUES(map(weighted{10}, line({1, 2}), matrix({{3}, {4}})), 13, 23, 14, 24);
}

TEST(Statement, CompoundAssignmentWritesThroughAndBroadcasts) {
  matrix a = {{1, 2}, {3, 4}};
  a += line{10, 20};
  a.view(whole, 0) += a.view(whole, 1);
  a.span() += transpose(a);
  EXPECT_VALUES(a, 66, 59, 59, 48);
  matrix row = {{1, 2}};
  EXPECT_SHAPE_ERROR("cannot broadcast (2, 2) to (1, 2)", row += a);
  EXPECT_VALUES(row, 1, 2);
}

TEST(Statement, GoesByPositionWhateverTheLowerBounds) {
  line a = {1, 2, 3}, b = {0, 0, 0};
  b.span().with_lower_bounds(shape(5)).view() = a.span().with_lower_bounds(shape(-1)) + a;
  EXPECT_VALUES(b, 2, 4, 6);
}

TEST(Statement, WithoutOverlapAllocatesNothing) {
  auto a = numbered<space>(shape(300, 300));
  const auto b = numbered<space>(shape(300, 300));
  const slice even(0, none, 2), odd(1, none, 2);
  const std::size_t before = allocations(), before_on_host = memory_statistics<host>().allocations;
  a = b + transpose(b);
  a = a + b;
  a += b.view(0);
  a = transpose(b);
  a.view(whole, even) = a.view(whole, odd) + a.view(backwards, odd);
  a.view(even) = a.view(odd);
  a.view(whole, slice(none, 150)) = a.view(whole, slice(150, none));
  a.view(whole, 0) = a.view(whole, 1);
  a = 1;
  EXPECT_EQ(allocations(), before);
  EXPECT_EQ(memory_statistics<host>().allocations, before_on_host);
  a = a + transpose(a);
  EXPECT_EQ(allocations(), before + 1);
}

TEST(Ranges, Arange) {
  const std::size_t before = allocations();
  const auto counting = arange<int, space>(6);
  EXPECT_EQ(allocations(), before);
  EXPECT_VALUES(counting, 0, 1, 2, 3, 4, 5);
  EXPECT_VALUES(counting.view(slice(4, none, -3)), 4, 1);
  EXPECT_VALUES(transpose(reshape(counting, shape(2, 3))), 0, 3, 1, 4, 2, 5);
  EXPECT_VALUES((arange<int, space>(5, -3, -3)), 5, 2, -1);
  EXPECT_EQ(arange(-2).size(), 0);
  EXPECT_EQ(arange(3, 1).size(), 0);
  EXPECT_EQ(arange<double>(0, 1, 0.3).size(), 4);
  EXPECT_THROW(arange(0, 5, 1.5), shape_error);
  EXPECT_THROW(arange(0.5, 3), shape_error);
  static_assert(std::is_same_v<decltype(eval(arange(1e3))), array<index_t, 1>>);
  EXPECT_VALUES(arange(3.0, 0.5, -1), 3, 2, 1);
  EXPECT_VALUES(arange(2.5), 0, 1, 2);
  EXPECT_VALUES((arange<float, space>(1.5)), 0, 1);
  const auto [rows, columns] = ones(shape(2, 3)).shape();
  EXPECT_EQ(shape(columns, rows), shape(3, 2));
  EXPECT_SHAPE_ERROR("arange", arange(0, 5, 0));
  EXPECT_SHAPE_ERROR("arange", arange<double>(0, HUGE_VAL));
}

TEST(Ranges, Linspace) {
  EXPECT_VALUES((linspace<double, space>(1, 2, 5)), 1, 1.25, 1.5, 1.75, 2);
  EXPECT_VALUES((linspace<double, space>(2, 1, 4, false)), 2, 1.75, 1.5, 1.25);
  EXPECT_VALUES((linspace<double, space>(3, 9, 1)), 3);
  EXPECT_VALUES((linspace<double, space>(0, 1, 50).view(-1)), 1);
  EXPECT_EQ(linspace(0, 1, 0).size(), 0);
  EXPECT_SHAPE_ERROR("linspace", linspace(0, 1, -1));
}

TEST(Compare, ArrayEqualNeedsEqualShapes) {
  const line a = {1, 1}, with_nan = {1, NAN};
  EXPECT_TRUE(array_equal(a, a.view(backwards)));
  EXPECT_TRUE(array_equal(line(), line()));
  EXPECT_FALSE(array_equal(a, line{1, 2}));
  EXPECT_FALSE(array_equal(a, line{1}));
  EXPECT_FALSE(array_equal(a, a.view(newaxis)));
  EXPECT_FALSE(array_equal(with_nan, with_nan));
}

TEST(Compare, AllcloseFollowsNumPy) {
  const line infinite = {HUGE_VAL}, with_nan = {1, NAN};
  EXPECT_TRUE(allclose(line{1e10, 1e-9}, line{1.00001e10, 0}));
  EXPECT_FALSE(allclose(line{1e10, 1e-7}, line{1.00001e10, 0}));
  EXPECT_TRUE(allclose(line{1, 3}, line{2}, 0.5, 0));
  EXPECT_FALSE(allclose(line{2}, line{1, 3}, 0.5, 0));
  EXPECT_TRUE(allclose(infinite, infinite));
  EXPECT_FALSE(allclose(line{1}, infinite));
  EXPECT_FALSE(allclose(line{-HUGE_VAL}, infinite));
  EXPECT_FALSE(allclose(with_nan, with_nan));
  EXPECT_TRUE(allclose(with_nan, with_nan, 0, 0, true));
}

TEST(Join, PromotesItsParts) {
  EXPECT_VALUES(concatenate(array<int, 1, space>({1, 2}), line{0.5} + line{1}), 1, 2, 1.5);
}

TEST(Pitfalls, BroadcastOfARowThatIsOverwritten) {
  matrix d = {{1, 2, 3}, {4, 5, 6}};
  d = d.view(0) + d;
  EXPECT_VALUES(d, 2, 4, 6, 5, 7, 9);
}

auto sum_of_locals() {
  const line a = {1, 2, 3};
  line b = {10, 20, 30};
  return a + b.view(backwards);
}

TEST(Pitfalls, AnExpressionOutlivesItsLocalArrays) {
  const auto later = sum_of_locals();
  const line reusers[] = {{0, 0, 0}, {0, 0, 0}};
  EXPECT_VALUES(later, 31, 22, 13);
  EXPECT_VALUES(reusers[0], 0, 0, 0);
}

TEST(Pitfalls, AStatementOverOneVeryLongAxis) {
  for (const auto& extents : {shape(2, 2'000'000), shape(2'000'000, 2)}) {
    matrix a = numbered<space>(extents);
    a += numbered<space>(extents, layout::column_major);
    double expected = 0;
    for (const double value : a.to<host>()) {
      ASSERT_EQ(value, expected);
      expected += 2;
    }
  }
}

}  // namespace
