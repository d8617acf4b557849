// Checks one reduction of a list of terms through each of its loops.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>
#include <source_location>

#include "array/expect.hpp"
#include "support/space.hpp"

namespace test {

/// `count` terms equal to `usual`, but for those listed with their positions.
template <class T>
std::vector<T> mostly(T usual, std::size_t count, const std::vector<std::pair<std::size_t, T>>& others = {}) {
  std::vector<T> terms(count, usual);
  for (const auto& [position, term] : others) terms[position] = term;
  return terms;
}

/// Integers must be equal, and other numbers within a few units in the last place.
template <class T>
testing::AssertionResult agrees(T found, T expected) {
  if constexpr (std::is_integral_v<T>) {
    if (found == expected) return testing::AssertionSuccess();
    return testing::AssertionFailure() << +found << " is not " << +expected;
  } else if constexpr (weft::detail::is_complex<T>) {
    const testing::AssertionResult real = agrees(found.real(), expected.real());
    return real ? agrees(found.imag(), expected.imag()) : real;
  } else {
    const auto a = static_cast<double>(found), b = static_cast<double>(expected);
    const double tolerance = sizeof(T) == 8 ? 1e-14 : sizeof(T) == 4 ? 1e-6 : 1e-3;
    if (std::isfinite(b) ? std::abs(a - b) <= tolerance * std::abs(b)
        : std::isnan(b)  ? std::isnan(a)
                         : a == b) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << a << " is not " << b;
  }
}

/// The result must have the type of `expected` too.
template <class T, class Reducer, class Result>
void expect_reduction(const Reducer& reducer, const std::vector<T>& terms, Result expected,
                      const std::source_location& caller = std::source_location::current()) {
  using namespace weft;
  const testing::ScopedTrace trace(caller.file_name(), static_cast<int>(caller.line()), "called from here");
  array<T, 1> on_host(shape(terms.size()));
  std::copy(terms.begin(), terms.end(), on_host.begin());
  const auto line = on_host.template to<space>();
  static_assert(std::is_same_v<decltype(reduce(line, reducer)), Result>);
  EXPECT_TRUE(agrees(reduce(line, reducer), expected)) << "over all axes";

  constexpr index_t copies = 37;
  for (const layout order : {layout::row_major, layout::column_major}) {
    array<T, 2, space> rows(shape(copies, terms.size()), order);
    rows.view() = line;
    const auto results = reduce(rows, reducer, axes(1)).template to<host>();
    ASSERT_EQ(results.shape(), shape(copies));
    for (const Result found : results) {
      ASSERT_TRUE(agrees(found, expected)) << "along an axis of stride " << rows.strides()[1];
    }
  }
}

}  // namespace test
