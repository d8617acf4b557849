// Laplace's equation in a square, by Jacobi's iteration. Each sweep and the size of its change are one pass.
#include <cstdio>

#include <weft/together.hpp>
using namespace weft;

int main() try {
  const auto x = linspace<double, device>(0, 1, 33);
  const auto y = x.view(whole, newaxis);
  const array<double, 2, device> exact = x * x - y * y;  // Its differences solve the equation exactly.
  const auto in = slice(1, -1), up = slice(2, none), down = slice(none, -2);
  array<double, 2, device> u = exact;
  u.view(in, in) = 1;
  array<double, 2, device> next = u;

  int sweeps = 0;
  for (double change = 1; change > 1e-9 && sweeps < 10000; ++sweeps) {
    const auto average = 0.25 * (u.view(up, in) + u.view(down, in) + u.view(in, up) + u.view(in, down));
    change = together(deferred::assign(next.view(in, in), average),
                      deferred::l2_norm(next.view(in, in) - u.view(in, in)));
    swap(u, next);
  }

  const auto [low, high] = together(deferred::min(u - exact), deferred::max(u - exact));
  std::printf("jacobi: after %d sweeps on %s, the errors lie between %.1e and %.1e\n", sweeps,
              describe_device().name.c_str(), low, high);
  return low > -1e-7 && high < 1e-7 ? 0 : 1;
} catch (const weft::error& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
