#include <array>
#include <cstddef>

#include <xtensor/xadapt.hpp>
#include <xtensor/xmanipulation.hpp>
#include <xtensor/xmath.hpp>
#include <xtensor/xnoalias.hpp>
#include <xtensor/xtensor.hpp>
#include <xtensor/xview.hpp>

#include "bench/peers/peers.hpp"

namespace weft::bench {
namespace {

using extent = loop_set::extent;

// Reductions are evaluated at once: xtensor's lazy ones are several times slower.
constexpr auto immediate = xt::evaluation_strategy::immediate;

template <class T, class... Extents>
auto wrap(T* data, Extents... extents) {
  const std::array shape{static_cast<std::size_t>(extents)...};
  return xt::adapt(std::move(data), static_cast<std::size_t>((extents * ...)), xt::no_ownership(), shape);
}

void sum_inner(float* out, const float* x, extent rows, extent columns) {
  auto result = wrap(out, rows);
  xt::noalias(result) = xt::sum(wrap(x, rows, columns), {1}, immediate);
}

void sum_outer(float* out, const float* x, extent rows, extent columns) {
  auto result = wrap(out, columns);
  xt::noalias(result) = xt::sum(wrap(x, rows, columns), {0}, immediate);
}

void lse_inner(float* out, const float* x, extent rows, extent columns) {
  auto result = wrap(out, rows);
  const auto a = wrap(x, rows, columns);
  const xt::xtensor<float, 1> top = xt::amax(a, {1}, immediate);
  xt::noalias(result) =
      top + xt::log(xt::sum(xt::exp(a - xt::view(top, xt::all(), xt::newaxis())), {1}, immediate));
}

void lse_outer(float* out, const float* x, extent rows, extent columns) {
  auto result = wrap(out, columns);
  const auto a = wrap(x, rows, columns);
  const xt::xtensor<float, 1> top = xt::amax(a, {0}, immediate);
  xt::noalias(result) = top + xt::log(xt::sum(xt::exp(a - top), {0}, immediate));
}

void sum_few(float* out, const float* x, extent n) { sum_outer(out, x, 3, n); }

void sum_short(float* out, const float* x, extent n) { sum_inner(out, x, n, 3); }

void sum_axes(float* out, const float* x, extent n) {
  auto result = wrap(out, n, n);
  xt::noalias(result) = xt::sum(wrap(x, n, n, n, n), {1, 3}, immediate);
}

void triad(double* out, const double* b, const double* c, extent n) {
  auto result = wrap(out, n);
  xt::noalias(result) = wrap(b, n) + 3.0 * wrap(c, n);
}

void stencil7(double* out, const double* field, extent n) {
  auto v = wrap(out, n, n, n);
  const auto u = wrap(field, n, n, n);
  const auto from = [n](extent start) { return xt::range(start, start + n - 2); };
  const auto at = [&](extent i, extent j, extent k) { return xt::view(u, from(i), from(j), from(k)); };
  xt::noalias(xt::view(v, from(1), from(1), from(1))) =
      at(2, 1, 1) + at(0, 1, 1) + at(1, 2, 1) + at(1, 0, 1) + at(1, 1, 2) + at(1, 1, 0) - 6.0 * at(1, 1, 1);
}

void transpose(float* out, const float* x, extent n) {
  auto result = wrap(out, n, n);
  const auto a = wrap(x, n, n);
  xt::noalias(result) = xt::transpose(a);
}

void exp_sin(float* out, const float* values, extent n) {
  auto result = wrap(out, n);
  const auto x = wrap(values, n);
  xt::noalias(result) = xt::exp(-x * x) * xt::sin(x);
}

}  // namespace

const loop_set xtensor_loops{
    .name = "xtensor",
    .sum_inner = sum_inner,
    .sum_outer = sum_outer,
    .lse_inner = lse_inner,
    .lse_outer = lse_outer,
    .sum_few = sum_few,
    .sum_short = sum_short,
    .sum_axes = sum_axes,
    .triad = triad,
    .stencil7 = stencil7,
    .transpose = transpose,
    .exp_sin = exp_sin,
};

}  // namespace weft::bench
