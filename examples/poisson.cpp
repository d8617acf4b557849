// Solves Poisson's equation in a periodic box with Fourier transforms, and checks it against the exact
// answer.
#include <cstdio>
#include <numbers>

#include <weft/fft.hpp>
#include <weft/together.hpp>
using namespace weft;

namespace {

constexpr double two_pi = 2 * std::numbers::pi;
using field = array<double, 3, device>;

/// The u of mean zero whose Laplacian is `source`, in the unit cube.
field solve_poisson(const field& source) {
  const auto [nx, ny, nz] = source.shape().entries;
  const auto spacing = [](index_t points) { return 1 / (two_pi * static_cast<double>(points)); };
  const auto kx = fftfreq<double, device>(nx, spacing(nx)).view(whole, newaxis, newaxis);
  const auto ky = fftfreq<double, device>(ny, spacing(ny)).view(whole, newaxis);
  const auto kz = rfftfreq<double, device>(nz, spacing(nz));
  const auto k2 = kx * kx + ky * ky + kz * kz;  // needs no memory
  auto spectrum = rfftn(source);
  spectrum *= where(k2 > 0, -1 / k2, 0);
  return irfft(spectrum, nz, axes(0, 1, 2));
}

}  // namespace

int main() try {
  const auto phase = [](index_t points) { return eval(linspace<double, device>(0, two_pi, points, false)); };
  const auto x = phase(48), y = phase(37), z = phase(45);
  const array<double, 1, device> bump = exp(sin(x)), bend = cos(x) * cos(x) - sin(x) - 5;
  const field exact = bump.view(whole, newaxis, newaxis) * sin(2 * y).view(whole, newaxis) * cos(z);
  const field source = two_pi * two_pi * bend.view(whole, newaxis, newaxis) * exact;

  const field u = solve_poisson(source);
  const auto [largest_error, average] = together(deferred::max(abs(u - exact)), deferred::mean(u));
  std::printf("poisson: the largest error on %s is %.1e, and the mean %.1e\n", describe_device().name.c_str(),
              largest_error, average);
  return largest_error < 1e-12 ? 0 : 1;
} catch (const weft::error& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
