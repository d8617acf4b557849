// A fill, a broadcast statement, a sliced statement and a sum. with_eigen.cpp is the same program.
#include <cstdio>

#include <weft/weft.hpp>

int main() {
  using namespace weft;
  array<double, 2, device> a(shape(100, 100));
  array<double, 2, device> b(shape(100, 100));
  a = 1.5;
  b = a * a.view(0, whole) + 2.0;
  a.view(slice(1, -1), whole) = b.view(slice(2, none), whole) - 0.5 * b.view(slice(none, -2), whole);
  std::printf("%g\n", sum(a));
}
