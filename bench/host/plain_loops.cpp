#include <cmath>

#include "bench/host/loop_set.hpp"

namespace weft::bench {
namespace {

using extent = loop_set::extent;

float sum_line(const float* x, extent length, extent stride) {
  double total = 0;
  for (extent i = 0; i < length; ++i) total += double{x[i * stride]};
  return static_cast<float>(total);
}

float lse_line(const float* x, extent length, extent stride) {
  double total = 0;
  for (extent i = 0; i < length; ++i) total += std::exp(double{x[i * stride]});
  return static_cast<float>(std::log(total));
}

template <auto Line>
void inner(float* out, const float* x, extent rows, extent columns) {
  for (extent i = 0; i < rows; ++i) out[i] = Line(x + i * columns, columns, 1);
}

template <auto Line>
void outer(float* out, const float* x, extent rows, extent columns) {
  for (extent j = 0; j < columns; ++j) out[j] = Line(x + j, rows, columns);
}

void sum_few(float* out, const float* x, extent n) { outer<sum_line>(out, x, 3, n); }

void sum_short(float* out, const float* x, extent n) { inner<sum_line>(out, x, n, 3); }

void sum_axes(float* out, const float* x, extent n) {
  for (extent i = 0; i < n; ++i) {
    for (extent k = 0; k < n; ++k) {
      double total = 0;
      for (extent j = 0; j < n; ++j) {
        for (extent l = 0; l < n; ++l) total += double{x[((i * n + j) * n + k) * n + l]};
      }
      out[i * n + k] = static_cast<float>(total);
    }
  }
}

void triad(double* out, const double* b, const double* c, extent n) {
  for (extent i = 0; i < n; ++i) out[i] = b[i] + 3 * c[i];
}

void stencil7(double* out, const double* u, extent n) {
  for (extent i = 1; i < n - 1; ++i) {
    for (extent j = 1; j < n - 1; ++j) {
      for (extent k = 1; k < n - 1; ++k) {
        const extent p = (i * n + j) * n + k;
        out[p] = u[p + n * n] + u[p - n * n] + u[p + n] + u[p - n] + u[p + 1] + u[p - 1] - 6 * u[p];
      }
    }
  }
}

void transpose(float* out, const float* x, extent n) {
  for (extent i = 0; i < n; ++i) {
    for (extent j = 0; j < n; ++j) out[i * n + j] = x[j * n + i];
  }
}

void exp_sin(float* out, const float* x, extent n) {
  for (extent i = 0; i < n; ++i) {
    const double value = x[i];
    out[i] = static_cast<float>(std::exp(-value * value) * std::sin(value));
  }
}

void dot(float* out, const float* a, const float* b, extent n) {
  double total = 0;
  for (extent i = 0; i < n; ++i) total += double{a[i]} * double{b[i]};
  *out = static_cast<float>(total);
}

void copy(double* out, const double* x, extent n) {
  for (extent i = 0; i < n; ++i) out[i] = x[i];
}

}  // namespace

const loop_set plain_loops{
    .name = "plain",
    .sum_inner = inner<sum_line>,
    .sum_outer = outer<sum_line>,
    .lse_inner = inner<lse_line>,
    .lse_outer = outer<lse_line>,
    .sum_few = sum_few,
    .sum_short = sum_short,
    .sum_axes = sum_axes,
    .triad = triad,
    .stencil7 = stencil7,
    .transpose = transpose,
    .exp_sin = exp_sin,
    .dot = dot,
    .copy = copy,
};

}  // namespace weft::bench
