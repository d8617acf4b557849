// A tour of the interface, with a check of every value that it computes.
#include <weft/weft.hpp>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

using namespace weft;

namespace {

int failures = 0;

void check(bool right, const char* what) {
  if (right) return;
  std::fprintf(stderr, "overview: wrong: %s\n", what);
  ++failures;
}

bool holds(const array<double, 2>& x, std::initializer_list<double> values) {
  if (x.size() != static_cast<index_t>(values.size())) return false;
  index_t position = 0;
  for (const double value : values) {
    if (x(position / x.shape(1), position % x.shape(1)) != value) return false;
    ++position;
  }
  return true;
}

void tour(index_t n) {
  // clang-format off
  array<double, 2> a = {{1, 2, 3}, {4, 5, 6}};            // row-major; lists work on the device too
  array<double, 3, device> u(shape(n, n, n));             // not initialised
  array<float, 2> f(shape(3, 4), layout::column_major);   // layout is a run-time choice
  auto v = zeros<double, device>(u.shape());              // also ones<T, S>(shape), full<T, S>(shape, x);
  u = 1.0;                                                // each takes a layout last. A scalar fills

  const auto in = slice(1, -1);
  v.view(in, in, in) = u.view(slice(2, none), in, in) - 2.0 * u.view(in, in, in);   // one pass
  a.view(whole, slice(none, none, -1)) = a;               // overlap is safe
  array<double, 2> b = a * a.view(0, whole) + a.view(whole, 0, newaxis);            // broadcasting

  double total = sum(u * u);                              // fused, no temporary; waits for the device
  array<double, 1> rows = logsumexp(a, axes(1));
  array<double, 2> kept = mean(a, axes(0), keepdims);
  reduce_into(kept, a * a, reducers::sum{});              // over the axes where `kept` has extent 1;
                                                          // allocates no result and does not wait
  auto on_device = a.to<device>();                        // always a copy; any strides
  save_npy("b.npy", b);
  auto c = load_npy<double, 2>("b.npy");

  auto s = u.span();
  launch<device>("scale", u.shape(), [=] WEFT_FN(index_t i, index_t j, index_t k) { s(i, j, k) *= 2; });
  synchronize();
  // clang-format on

  const auto cube = [](index_t side) { return static_cast<double>(side * side * side); };
  const double first_row = std::log(std::exp(3.0) + std::exp(2.0) + std::exp(1.0));
  check(f.strides() == shape(1, 3), "column-major strides");
  check(sum(v) == -cube(n - 2) && max(v.view(in, in, in)) == -1.0, "the sliced statement");
  check(holds(a, {3, 2, 1, 6, 5, 4}), "the overlapping assignment");
  check(holds(b, {12, 7, 4, 24, 16, 10}), "broadcasting");
  check(total == cube(n), "sum");
  check(std::abs(rows(0) - first_row) < 1e-14 && std::abs(rows(1) - 3 - first_row) < 1e-14, "logsumexp");
  check(kept.shape() == shape(1, 3) && holds(kept, {45, 29, 17}), "reduce_into");
  check(holds(on_device.to<host>(), {3, 2, 1, 6, 5, 4}), "the copy to the device");
  check(holds(c, {12, 7, 4, 24, 16, 10}), "the .npy file");
  check(min(u) == 2.0 && max(u) == 2.0, "the kernel");
}

}  // namespace

int main() try {
  // The tour writes b.npy, so it runs in a folder of its own.
  std::string folder = std::filesystem::temp_directory_path() / "weft-overview-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw io_error("cannot make the folder " + folder);
  std::filesystem::current_path(folder);
  tour(33);
  std::filesystem::remove_all(folder);

  if (failures != 0) return EXIT_FAILURE;
  std::puts("overview: every value is right");
} catch (const std::exception& failure) {
  std::fprintf(stderr, "overview: %s\n", failure.what());
  return EXIT_FAILURE;
}
