// Expectations on the elements of any space, and on errors.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include <weft/weft.hpp>

namespace test {

/// The elements in row-major order.
template <class E>
std::vector<typename E::value_type> values(const E& x) {
  const auto copy = x.template to<weft::host>();
  return {copy.begin(), copy.end()};
}

/// 0, 1, 2, ... in row-major order, made without a statement.
template <class S, int N>
weft::array<double, N, S> numbered(const weft::shape_t<N>& extents,
                                   weft::layout order = weft::layout::row_major) {
  weft::array<double, N> result(extents, order);
  double next = 0;
  for (double& element : result) element = next++;
  return result.template to<S>();
}

template <class Error, class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const Error& failure) {
    return failure.what();
  }
  return "nothing was thrown";
}

}  // namespace test

#define EXPECT_VALUES(x, ...) EXPECT_EQ(test::values(x), (decltype(test::values(x)){__VA_ARGS__}))

#define EXPECT_ERROR(Error, text, ...) \
  EXPECT_PRED_FORMAT2(testing::IsSubstring, text, test::message_of<Error>([&] { (void)(__VA_ARGS__); }))

#define EXPECT_SHAPE_ERROR(text, ...) EXPECT_ERROR(weft::shape_error, text, __VA_ARGS__)
