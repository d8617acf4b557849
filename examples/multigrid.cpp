// Solves -laplacian(u) = f on the unit square, with u = 0 on its edge, by multigrid V-cycles.
// Smoothing, restriction and interpolation are all statements on strided views.
#include <cmath>
#include <cstdio>
#include <numbers>
#include <span>
#include <vector>

#include <weft/weft.hpp>

using namespace weft;

namespace {

using grid = array<double, 2, device>;

struct level {
  explicit level(index_t cells)
      : u(zeros<double, device>(shape(cells + 1, cells + 1))),
        f(u),
        residual(u),
        cell_area(1 / static_cast<double>(cells * cells)) {}

  grid u, f, residual;
  double cell_area;
};

/// Every `step`-th inner point from (row, column) on.
struct points {
  index_t row, column, step;

  view<double, 2, device> of(grid& values, index_t down = 0, index_t right = 0) const {
    const index_t edge = values.shape(0) - 1;
    return values.view(slice(row + down, edge + down, step), slice(column + right, edge + right, step));
  }
  auto neighbours(grid& u) const { return of(u, -1, 0) + of(u, 1, 0) + of(u, 0, -1) + of(u, 0, 1); }
};

constexpr points inner{1, 1, 1};

/// Gauss-Seidel, on the red points and then on the black.
void smooth(level& at) {
  for (const points each : {points{1, 1, 2}, points{2, 2, 2}, points{1, 2, 2}, points{2, 1, 2}})
    each.of(at.u) = 0.25 * (each.neighbours(at.u) + at.cell_area * each.of(at.f));
}

void find_residual(level& at) {
  inner.of(at.residual) = inner.of(at.f) + (inner.neighbours(at.u) - 4 * inner.of(at.u)) / at.cell_area;
}

/// Full weighting, an axis at a time. `rows` is an expression, so this is still one pass.
void restrict_to(grid& coarse, const grid& fine) {
  const auto before = slice(1, -3, 2), middle = slice(2, -2, 2), after = slice(3, -1, 2);
  const auto rows = fine.view(before) + 2 * fine.view(middle) + fine.view(after);
  inner.of(coarse) = (rows.view(whole, before) + 2 * rows.view(whole, middle) + rows.view(whole, after)) / 16;
}

void add_interpolated(grid& fine, const grid& coarse) {
  const auto even = slice(0, none, 2), odd = slice(1, none, 2), low = slice(0, -1), high = slice(1, none);
  const auto between_rows = 0.5 * (coarse.view(low) + coarse.view(high));
  fine.view(even, even) += coarse;
  fine.view(odd, even) += between_rows;
  fine.view(even, odd) += 0.5 * (coarse.view(whole, low) + coarse.view(whole, high));
  fine.view(odd, odd) += 0.5 * (between_rows.view(whole, low) + between_rows.view(whole, high));
}

/// The finest level comes first. The last has one inner point, which smoothing solves.
void v_cycle(std::span<level> levels) {
  smooth(levels[0]);
  if (levels.size() == 1) return;
  find_residual(levels[0]);
  restrict_to(levels[1].f, levels[0].residual);
  levels[1].u = 0;
  v_cycle(levels.subspan(1));
  add_interpolated(levels[0].u, levels[1].u);
  smooth(levels[0]);
}

}  // namespace

int main() try {
  using std::numbers::pi;
  constexpr index_t cells = 256;
  std::vector<level> levels;
  for (index_t count = cells; count >= 2; count /= 2) levels.emplace_back(count);
  level& finest = levels.front();

  const auto x = linspace<double, device>(0, 1, cells + 1);
  const grid exact = sin(pi * x.view(whole, newaxis)) * sin(2 * pi * x);
  finest.f = 5 * pi * pi * exact;
  for (int cycle = 1; cycle <= 12; ++cycle) {
    v_cycle(levels);
    find_residual(finest);
    std::printf("Cycle %2d: residual %.1e\n", cycle, l2_norm(finest.residual) / l2_norm(finest.f));
  }

  // The leading term of the 5-point stencil's error, for this solution.
  const double expected = 17 * pi * pi * finest.cell_area / 60;
  const double found = max(abs(finest.u - exact));
  std::printf("Error against the analytic solution: %.4e (the stencil's own is %.4e)\n", found, expected);
  return std::abs(found - expected) < 1e-3 * expected ? 0 : 1;
} catch (const weft::error& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
