// Runs an element function over lists of values: as an array statement if TEST_SPACE is defined, and else as
// a SIMD loop over the scalar function. One set of tests thus checks both.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <valarray>

#if defined(TEST_SPACE)
#include "support/space.hpp"
#else
#include <weft/array/scalar_functions.hpp>
#endif

namespace test {

/// Unlike std::vector, it stores bool as bool.
template <class T>
using values = std::valarray<T>;

#define FUNCTION(name) [](const auto&... operands) { return weft::name(operands...); }

#if defined(TEST_SPACE)

#define PREFIX(symbol, operation) [](const auto& operand) { return symbol operand; }
#define INFIX(symbol, operation) [](const auto& left, const auto& right) { return left symbol right; }

template <class T>
weft::array<T, 1, space> upload(const values<T>& list) {
  weft::array<T, 1> staged(weft::shape(static_cast<weft::index_t>(list.size())));
  std::copy(std::begin(list), std::end(list), staged.data());
  return staged.template to<space>();
}

template <class E>
auto download(const E& expression) {
  const auto result = weft::eval(expression).template to<weft::host>();
  return values<typename E::value_type>(result.data(), static_cast<std::size_t>(result.size()));
}

template <class Function, class... T>
auto evaluate(Function function, const values<T>&... lists) {
  return download(function(upload(lists)...));
}

#else

#define PREFIX(symbol, operation) weft::detail::ops::operation()
#define INFIX(symbol, operation) weft::detail::ops::operation()

template <class Function, class... T>
__attribute__((flatten)) auto evaluate(Function function, const values<T>&... lists) {
  const std::size_t count = std::min({lists.size()...});
  values<decltype(function(lists[0]...))> result(count);
  const auto fill = [=](auto* out, const T*... in) {
    WEFT_SIMD
    for (std::size_t i = 0; i < count; ++i) out[i] = function(in[i]...);
  };
  fill(&result[0], &lists[0]...);
  return result;
}

#endif

/// Equal in type and in every value. NaN matches NaN.
template <class Got, class Want>
testing::AssertionResult same(const values<Got>& got, const values<Want>& want) {
  static_assert(std::is_same_v<Got, Want>);
  if (got.size() != want.size()) return testing::AssertionFailure() << "has " << got.size() << " values";
  for (std::size_t i = 0; i < got.size(); ++i) {
    // NOLINTNEXTLINE(misc-redundant-expression): true for a NaN of any type.
    if (got[i] == want[i] || (got[i] != got[i] && want[i] != want[i])) continue;
    return testing::AssertionFailure() << "value " << i << " is " << testing::PrintToString(got[i])
                                       << ", not " << testing::PrintToString(want[i]);
  }
  return testing::AssertionSuccess();
}

/// The spacing of T's values at `x`.
template <class T>
long double ulp(long double x) {
  using limits = std::numeric_limits<T>;
  return std::ldexp(1.0L, std::max(std::ilogb(x), limits::min_exponent - 1) - (limits::digits - 1));
}

/// The error in units of the last place. A wrong NaN, infinity or sign of zero is an infinite error.
template <class T>
long double ulp_error(T got, long double want) {
  if (std::isnan(want) || std::isnan(got)) return std::isnan(want) && std::isnan(got) ? 0 : HUGE_VALL;
  if (std::isinf(static_cast<T>(want))) return got == static_cast<T>(want) ? 0 : HUGE_VALL;
  if (want == 0) return got == 0 && std::signbit(got) == std::signbit(want) ? 0 : HUGE_VALL;
  return std::fabs(got - want) / ulp<T>(want);
}

}  // namespace test
