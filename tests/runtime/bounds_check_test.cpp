// Built with WEFT_BOUNDS_CHECK.
#include "array/expect.hpp"
#include "support/space.hpp"

namespace {

using namespace weft;

// The fault of a kernel on a GPU is reported by the next wait.
template <class S>
void fill_and_wait(span<double, 2, S> s, shape_t<2> extents, shape_t<2> first) {
  launch<S>("fill", extents, [=] WEFT_FN(index_t i, index_t j) { s(first[0] + i, first[1] + j) = 1; });
  synchronize();
}

TEST(BoundsCheck, HostAccessThrowsAtOnceAndNeverWraps) {
  array<double, 2> a = {{1, 2, 3}, {4, 5, 6}};
  EXPECT_EQ(a(1, 2), 6);
  EXPECT_SHAPE_ERROR("index 3 is out of bounds for axis 1 with extent 3", a(0, 3));
  EXPECT_SHAPE_ERROR("index -1 is out of bounds for axis 0 with extent 2", a(-1, 0));
  EXPECT_SHAPE_ERROR("index 2 is out of bounds for axis 0 with extent 2", a.view(0, slice(0, 2))(2));
  EXPECT_SHAPE_ERROR("axis 0 with extent 0", array<double, 1>()(0));
}

TEST(BoundsCheck, FollowsLowerBounds) {
  array<double, 1> a = {1, 2, 3};
  const auto s = a.span().with_lower_bounds(shape(-1));
  EXPECT_EQ(s(-1), 1);
  EXPECT_EQ(s(1), 3);
  EXPECT_SHAPE_ERROR("index 2 is out of bounds for axis 0 with extent 3 and lower bound -1", s(2));
  EXPECT_SHAPE_ERROR("index -2", s(-2));
}

TEST(BoundsCheck, AKernelsFaultHarmsNothingAndIsReportedOnce) {
  auto a = zeros<double, test::space>(shape(2, 3));
  const auto part = a.view(whole, slice(0, 2)).span();
  EXPECT_SHAPE_ERROR("index 2 is out of bounds for axis 1 with extent 2",
                     fill_and_wait(part, shape(2, 3), shape(0, 0)));
  fill_and_wait(part.with_lower_bounds(shape(-1, 5)), shape(2, 2), shape(-1, 5));
  EXPECT_VALUES(a, 1, 1, 0, 1, 1, 0);
}

TEST(BoundsCheck, AFaultLeavesTheThreadsOfAHostKernel) {
  array<double, 2> a(shape(1000, 1000));
  EXPECT_SHAPE_ERROR("index 1000 is out of bounds for axis 0 with extent 1000",
                     fill_and_wait(a.span(), a.shape(), shape(1, 0)));
}

}  // namespace
