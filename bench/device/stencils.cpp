// Stencils written with shifted views.
#include <cstdint>
#include <cstdlib>

#include <weft/weft.hpp>

#include "bench/device/operand.hpp"
#include "bench/timing.hpp"

namespace weft::bench {
namespace {

template <class T>
measurement stencil7(const variant& which) {
  const shape_t<3> n =
      which.extents<T, double>(shape(512, 512, 512), shape(320, 320, 320), shape(80, 80, 80));
  auto field = operand<T, 3>::input(which, n, 1);
  auto out = operand<T, 3>::output(which, n);
  auto v = out.elements();
  const auto u = field.elements();
  const auto in = slice(1, -1);
  const auto up = slice(2, none);
  const auto down = slice(none, -2);
  const auto statement = [&] {
    v.view(in, in, in) = u.view(up, in, in) + u.view(down, in, in) + u.view(in, up, in) +
                         u.view(in, down, in) + u.view(in, in, up) + u.view(in, in, down) -
                         6 * u.view(in, in, in);
  };
  statement();
  out.check({16 * epsilon<T>()}, [&](const shape_t<3>& index) -> wide_t<T> {
    const index_t i = index[0], j = index[1], k = index[2];
    const bool border = i == 0 || j == 0 || k == 0 || i == n[0] - 1 || j == n[1] - 1 || k == n[2] - 1;
    if (border) return poison;
    return field[shape(i + 1, j, k)] + field[shape(i - 1, j, k)] + field[shape(i, j + 1, k)] +
           field[shape(i, j - 1, k)] + field[shape(i, j, k + 1)] + field[shape(i, j, k - 1)] -
           6.0 * field[index];
  });
  return {operand_label(u), bytes_of(u, v.view(in, in, in)), time_on_device(statement, which.size)};
}

template <class T, class Real>
measurement arakawa13(const variant& which) {
  const shape_t<6> n = which.extents<T, complex<double>>(
      shape(2, 32, 24, 24, 32, 70), shape(2, 6, 24, 24, 32, 70), shape(2, 2, 8, 8, 8, 70));
  auto distribution = operand<T, 6>::input(which, n + shape(0, 0, 4, 4, 0, 0), 1);
  auto weights = operand<Real, 6>::input(which, shape(n[0], n[1], n[2], n[3], 13, n[5]), 2);
  auto out = operand<T, 6>::input(which, n, 3);
  auto rhs = out.elements();
  const auto f = distribution.elements();
  const auto coef = weights.elements();
  const auto term = [&](index_t s, index_t i, index_t j) {
    return coef.view(whole, whole, whole, whole, s, newaxis, whole) *
           f.view(whole, whole, slice(2 + i, n[2] + 2 + i), slice(2 + j, n[3] + 2 + j));
  };
  const auto statement = [&] {
    rhs += term(0, -2, 0) + term(1, -1, -1) + term(2, -1, 0) + term(3, -1, 1) + term(4, 0, -2) +
           term(5, 0, -1) + term(6, 0, 0) + term(7, 0, 1) + term(8, 0, 2) + term(9, 1, -1) + term(10, 1, 0) +
           term(11, 1, 1) + term(12, 2, 0);
  };
  statement();
  out.check({0, 16 * epsilon<T>()}, [&](const shape_t<6>& x) {
    wide_t<T> total = out[x];
    index_t s = 0;
    for (index_t i = -2; i <= 2; ++i) {
      for (index_t j = std::abs(i) - 2; j <= 2 - std::abs(i); ++j) {
        total += weights[shape(x[0], x[1], x[2], x[3], s++, x[5])] *
                 distribution[shape(x[0], x[1], x[2] + 2 + i, x[3] + 2 + j, x[4], x[5])];
      }
    }
    return total;
  });
  return {operand_label(rhs), bytes_of(rhs, rhs, f, coef), time_on_device(statement, which.size)};
}

}  // namespace

void add_stencils(std::vector<workload>& rows) {
  add_family(rows, "stencil7", 3, stencil7<double>,
             {{"f32", stencil7<float>},
              {"f16", stencil7<float16>},
              {"i32", stencil7<std::int32_t>},
              {"c128", stencil7<complex<double>>}});
  add_family(rows, "arakawa13", 6, arakawa13<complex<double>, double>,
             {{"c64", arakawa13<complex<float>, float>}, {"f64", arakawa13<double, double>}});
}

}  // namespace weft::bench
