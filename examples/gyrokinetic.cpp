// Two terms of the gyrokinetic equation, on arrays laid out as a Fortran code has them:
//
//   df/dt = -v df/dz - i ky drift(x) f,   f(x, ky, z, v, mu, species) complex and column-major.
//
// df/dz is a centred difference of fourth order, so f has two ghost points at each end of z.
#include <weft/weft.hpp>

#include <cstdio>
#include <cstdlib>
#include <numbers>

using namespace weft;

namespace {

using complex_t = complex<double>;
using distribution = array<complex_t, 6, device>;

constexpr index_t nx = 16, nky = 8, nz = 32, nv = 16, nmu = 4, nspecies = 2;
constexpr index_t ghosts = 2;
constexpr double dz = 2 * std::numbers::pi / nz;

// The grids. Each takes an expression or, being constexpr, a number in a kernel.
template <class Index>
constexpr auto drift_at(const Index& i) {
  return 1.0 + 0.02 * i;
}
template <class Index>
constexpr auto ky_at(const Index& j) {
  return 0.1 * j;
}
template <class Index>
constexpr auto v_at(const Index& l) {
  return -3.0 + 0.4 * l;
}

// A Maxwellian times exp(i z), so that df/dz = i f.
WEFT_FN complex_t initial_value(double i, double j, double k, double l, double m, double species) {
  const double maxwellian = weft::exp(-(v_at(l) * v_at(l) + 0.5 * m) / (1 + species));
  const double phase = k * dz + 0.3 * i + 0.7 * j;
  return {maxwellian * weft::cos(phase), maxwellian * weft::sin(phase)};
}

WEFT_FN double number(index_t i) { return static_cast<double>(i); }

distribution initial_distribution() {
  distribution f(shape(nx, nky, nz + 2 * ghosts, nv, nmu, nspecies), layout::column_major);
  const auto s = f.span().with_lower_bounds(shape(0, 0, -ghosts, 0, 0, 0));  // z counts from -2.
  launch<device>("initial distribution", f.shape(),
                 [=] WEFT_FN(index_t i, index_t j, index_t position, index_t l, index_t m, index_t n) {
                   const index_t k = position - ghosts;
                   s(i, j, k, l, m, n) =
                       initial_value(number(i), number(j), number(k), number(l), number(m), number(n));
                 });
  return f;
}

void time_derivative(distribution& dfdt, const distribution& f) {
  const auto shifted = [&f](index_t by) {
    return f.view(whole, whole, slice(ghosts + by, ghosts + by + nz));
  };
  const auto dfdz = (shifted(-2) - 8.0 * shifted(-1) + 8.0 * shifted(1) - shifted(2)) * (1 / (12 * dz));

  // Broadcasting lines up the last axes, so each coefficient gets a new axis for every later one.
  const auto drift =
      drift_at(arange<double, device>(nx)).view(whole, newaxis, newaxis, newaxis, newaxis, newaxis);
  const auto ky = ky_at(arange<double, device>(nky)).view(whole, newaxis, newaxis, newaxis, newaxis);
  const auto v = v_at(arange<double, device>(nv)).view(whole, newaxis, newaxis);

  dfdt = -v * dfdz - complex_t(0, 1) * (ky * drift) * shifted(0);  // One pass, with no temporary.
}

array<complex_t, 6> analytic_derivative(const shape_t<6>& extents) {
  array<complex_t, 6> exact(extents, layout::column_major);
  const auto s = exact.span();
  launch<host>(
      "analytic derivative", extents, [=](index_t i, index_t j, index_t k, index_t l, index_t m, index_t n) {
        const double frequency = v_at(number(l)) + ky_at(number(j)) * drift_at(number(i));
        s(i, j, k, l, m, n) = complex_t(0, -frequency) *
                              initial_value(number(i), number(j), number(k), number(l), number(m), number(n));
      });
  return exact;
}

}  // namespace

int main() try {
  const distribution f = initial_distribution();
  distribution dfdt(shape(nx, nky, nz, nv, nmu, nspecies), layout::column_major);
  time_derivative(dfdt, f);

  const double largest_error = max(abs(dfdt.to<host>() - analytic_derivative(dfdt.shape())));
  const double tolerance =
      dz * dz * dz * dz / 30;  // The difference's error is this times |v f|, which is under 1.
  std::printf("Gyrokinetic derivative: error against the analytic answer %.2e (limit %.2e)\n", largest_error,
              tolerance);
  if (largest_error <= tolerance) return EXIT_SUCCESS;
  std::fputs("gyrokinetic: the error is too large\n", stderr);
  return EXIT_FAILURE;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "gyrokinetic: %s\n", failure.what());
  return EXIT_FAILURE;
}
