#include <Eigen/Core>
#include <unsupported/Eigen/CXX11/Tensor>

#include "bench/peers/peers.hpp"

namespace weft::bench {
namespace {

using extent = loop_set::extent;

template <class T>
using vector = Eigen::Array<T, Eigen::Dynamic, 1>;
using matrix = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <class T, int N>
using tensor = Eigen::Tensor<T, N, Eigen::RowMajor>;

void sum_inner(float* out, const float* x, extent rows, extent columns) {
  vector<float>::Map(out, rows) = matrix::Map(x, rows, columns).rowwise().sum();
}

void sum_outer(float* out, const float* x, extent rows, extent columns) {
  matrix::Map(out, 1, columns) = matrix::Map(x, rows, columns).colwise().sum();
}

void lse_inner(float* out, const float* x, extent rows, extent columns) {
  const auto a = matrix::Map(x, rows, columns);
  const vector<float> top = a.rowwise().maxCoeff();
  vector<float>::Map(out, rows) = top + (a.colwise() - top).exp().rowwise().sum().log();
}

void lse_outer(float* out, const float* x, extent rows, extent columns) {
  const auto a = matrix::Map(x, rows, columns);
  const Eigen::Array<float, 1, Eigen::Dynamic> top = a.colwise().maxCoeff();
  matrix::Map(out, 1, columns) = top + (a.rowwise() - top).exp().colwise().sum().log();
}

void sum_few(float* out, const float* x, extent n) { sum_outer(out, x, 3, n); }

void sum_short(float* out, const float* x, extent n) { sum_inner(out, x, n, 3); }

void sum_axes(float* out, const float* x, extent n) {
  Eigen::TensorMap<tensor<float, 2>> result(out, n, n);
  result = Eigen::TensorMap<const tensor<float, 4>>(x, n, n, n, n).sum(Eigen::array<int, 2>{1, 3});
}

void triad(double* out, const double* b, const double* c, extent n) {
  vector<double>::Map(out, n) = vector<double>::Map(b, n) + 3 * vector<double>::Map(c, n);
}

void stencil7(double* out, const double* field, extent n) {
  using index = Eigen::array<Eigen::Index, 3>;
  const Eigen::TensorMap<const tensor<double, 3>> u(field, n, n, n);
  Eigen::TensorMap<tensor<double, 3>> v(out, n, n, n);
  const index inside{n - 2, n - 2, n - 2};
  const auto at = [&](extent i, extent j, extent k) { return u.slice(index{i, j, k}, inside); };
  v.slice(index{1, 1, 1}, inside) =
      at(2, 1, 1) + at(0, 1, 1) + at(1, 2, 1) + at(1, 0, 1) + at(1, 1, 2) + at(1, 1, 0) - 6.0 * at(1, 1, 1);
}

// The tensor module's shuffle is tiled; the matrix's transpose() is not.
void transpose(float* out, const float* x, extent n) {
  Eigen::TensorMap<tensor<float, 2>> result(out, n, n);
  result = Eigen::TensorMap<const tensor<float, 2>>(x, n, n).shuffle(Eigen::array<int, 2>{1, 0});
}

void exp_sin(float* out, const float* values, extent n) {
  const auto x = vector<float>::Map(values, n);
  vector<float>::Map(out, n) = (-x * x).exp() * x.sin();
}

}  // namespace

const loop_set eigen_loops{
    .name = "Eigen",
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
