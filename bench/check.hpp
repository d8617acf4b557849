// Compares a result with a plain loop's, element by element. Uses none of weft's evaluation.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <string>

#include "bench/elements.hpp"
#include "bench/workload.hpp"

namespace weft::bench {

/// Where the elements of a dense array lie in a flat buffer.
template <int N>
struct placement {
  shape_t<N> extents;
  shape_t<N> strides;
  index_t offset;
  index_t count = 1;

  explicit placement(const shape_t<N>& shape, layout order = layout::row_major, index_t first = 0)
      : extents(shape), strides(shape), offset(first) {
    for (int step = 0; step < N; ++step) {
      const int axis = order == layout::row_major ? N - 1 - step : step;
      strides[axis] = count;
      count *= extents[axis];
    }
  }

  index_t position(const shape_t<N>& index) const {
    index_t result = offset;
    for (int axis = 0; axis < N; ++axis) result += index[axis] * strides[axis];
    return result;
  }

  /// The index of the element that lies `step` places after the first.
  shape_t<N> index_at(index_t step) const {
    shape_t<N> index = extents;
    for (int axis = 0; axis < N; ++axis) index[axis] = step / strides[axis] % extents[axis];
    return index;
  }
};

/// An error of up to `absolute + relative * |expected|` passes. NaN never does.
struct tolerance {
  double absolute = 0;
  double relative = 0;

  bool accepts(double actual, double expected) const {
    return std::abs(actual - expected) <= absolute + relative * std::abs(expected);
  }
  bool accepts(std::complex<double> actual, std::complex<double> expected) const {
    return accepts(actual.real(), expected.real()) && accepts(actual.imag(), expected.imag());
  }
};

[[noreturn]] void throw_wrong_result(const std::string& index, std::complex<double> actual,
                                     std::complex<double> expected, index_t wrong, index_t count);

/// Throws wrong_result unless each element of `buffer` is close to `expected(index)`.
template <class T, int N, class Expected>
void check_elements(const T* buffer, const placement<N>& place, tolerance allowed, Expected expected) {
  // Walks in memory order, in runs along the axis of unit stride, to spare the divisions.
  int fast = 0;
  for (int axis = 0; axis < N; ++axis) {
    if (place.strides[axis] == 1 && place.extents[axis] > 1) fast = axis;
  }
  const index_t block = std::clamp<index_t>(place.count / 256, 1, 4096);
  index_t wrong = 0;
  index_t first_wrong = place.count;
#pragma omp parallel for schedule(static) reduction(+ : wrong) reduction(min : first_wrong)
  for (index_t start = 0; start < place.count; start += block) {
    const index_t stop = std::min(start + block, place.count);
    for (index_t step = start; step < stop;) {
      shape_t<N> index = place.index_at(step);
      for (; index[fast] < place.extents[fast] && step < stop; ++index[fast], ++step) {
        if (allowed.accepts(widen(buffer[place.offset + step]), expected(index))) continue;
        ++wrong;
        first_wrong = std::min(first_wrong, step);
      }
    }
  }
  if (wrong == 0) return;
  const shape_t<N> index = place.index_at(first_wrong);
  throw_wrong_result(shape_label(index), widen(buffer[place.offset + first_wrong]), expected(index), wrong,
                     place.count);
}

}  // namespace weft::bench
