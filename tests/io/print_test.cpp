// The expected texts are NumPy's. numpy_test.py compares many more with NumPy itself.
#include <gtest/gtest.h>

#include <cstdint>
#include <iomanip>
#include <sstream>

#include <weft/io/print.hpp>
#include <weft/weft.hpp>

namespace weft {
namespace {

template <class... Values>
std::string streamed(const Values&... values) {
  std::ostringstream stream;
  (stream << ... << values);
  return stream.str();
}

TEST(print, aligns_columns) {
  EXPECT_EQ(streamed(array<double, 2>{{1, -2.5}, {30.125, 4}}), "[[ 1.    -2.5  ]\n [30.125  4.   ]]");
  EXPECT_EQ(streamed(array<std::int8_t, 1>{65, -128}), "[  65 -128]");
  EXPECT_EQ(streamed(array<bool, 1>{true, false}), "[ True False]");
  EXPECT_EQ(streamed(array<complex<float>, 1>{complex<float>(1, 2.5), complex<float>(-3, -4)}),
            "[ 1.+2.5j -3.-4.j ]");
}

TEST(print, takes_views_spans_and_expressions) {
  const array<int, 2> a = {{1, 2, 3}, {4, 5, 6}};
  EXPECT_EQ(streamed(transpose(a)), "[[1 4]\n [2 5]\n [3 6]]");
  EXPECT_EQ(streamed(a.span().view(0, slice(none, none, -1))), "[3 2 1]");
  EXPECT_EQ(streamed(a * a), "[[ 1  4  9]\n [16 25 36]]");
  EXPECT_EQ(streamed(a.view(1, 1)), "5");
  EXPECT_EQ(streamed(a.view(slice(0, 0))), "[]");
}

TEST(print, computes_only_what_a_summary_shows) {
  EXPECT_EQ(to_string(arange<index_t>(index_t{1} << 40), {.edge_items = 1}),
            "[            0 ... 1099511627775]");
}

TEST(print, honours_the_options) {
  const array<double, 1> a = {1.0 / 3, 2, 3, 4};
  EXPECT_EQ(streamed(a.view(slice(0, 1))), "[0.33333333]");
  EXPECT_EQ(streamed(std::setprecision(2), a), "[0.33 2.   3.   4.  ]");
  EXPECT_EQ(to_string(a.view(slice(0, 1)), {.precision = print_options::unlimited}), "[0.3333333333333333]");
  EXPECT_EQ(to_string(a, {.precision = 1, .threshold = 3, .edge_items = 1}), "[0.3 ... 4. ]");
  EXPECT_EQ(to_string(a, {.precision = 1, .line_width = 12}), "[0.3 2.\n 3.  4. ]");
  EXPECT_THROW(to_string(a, {.precision = -1}), error);
  EXPECT_THROW(to_string(a, {.edge_items = 0}), error);
}

TEST(print, takes_shapes_and_single_elements) {
  EXPECT_EQ(streamed(shape(3, 4), shape(5)), "(3, 4)(5,)");
  EXPECT_EQ(streamed(complex<double>(1, -0.5)), "(1-0.5j)");
  EXPECT_EQ(streamed(float16(0.1F)), "0.1");
  EXPECT_EQ(streamed(bfloat16(3.14159F)), "3.14");
}

}  // namespace
}  // namespace weft
