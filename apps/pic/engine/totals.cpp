#include "apps/pic/engine/totals.hpp"

#include <weft/together.hpp>

#include "apps/common/thread_scope.hpp"
#include "apps/pic/engine/pushers.hpp"

namespace weft::pic {
namespace {

struct kinetic_term {
  /// This form keeps its digits for slow particles.
  WEFT_INLINE double operator()(double ux, double uy, double uz, double weight) const {
    const vec3 u(ux, uy, uz);
    return weight * dot(u, u) / (1 + std::sqrt(gamma_squared(u)));
  }
};

using component = view<const double, 3, device>;

// One launch and one wait serve all three.
bool are_finite(const component& x, const component& y, const component& z) {
  const auto [a, b, c] = together(deferred::sum(abs(x)), deferred::sum(abs(y)), deferred::sum(abs(z)));
  return std::isfinite(a) && std::isfinite(b) && std::isfinite(c);
}

}  // namespace

double absolute_sum(const view<const double, 3, device>& values) { return sum(abs(values)); }
double absolute_sum(const view<const double, 1, device>& values) {
  return absolute_sum(values.view(newaxis, newaxis, whole));
}

double integral_of_squares(const grid_layout& layout, std::span<const grid_field> components) {
  double total = 0;
  for (const grid_field& field : components) {
    // Nodes on a wall count half, unless they are zero. So take the mean over the cells' two faces.
    std::vector<distributed::box<3>> regions{layout.cells.block()};
    for (int dimension = 0; dimension < 3; ++dimension) {
      const auto which = static_cast<std::size_t>(dimension);
      if (layout.cells.is_periodic(dimension) || field.is_half[which] || field.is_odd[which]) continue;
      shape_t<3> step;
      step[dimension] = 1;
      for (std::size_t lower = regions.size(); lower-- > 0;) regions.push_back(regions[lower].shifted(step));
    }
    for (const distributed::box<3>& region : regions)
      total += sum(abs2(field.values.view(region))) / static_cast<double>(regions.size());
  }
  return total;
}

double kinetic_energy_per_mass(const particle_set& particles) {
  return sum(map(kinetic_term{}, particles.column(particle_column::ux), particles.column(particle_column::uy),
                 particles.column(particle_column::uz), particles.column(particle_column::weight)));
}

bool is_finite(const grid_layout& layout, std::span<const grid_field> components) {
  const apps::thread_scope alone(layout.is_small() ? 1 : thread_count());
  return are_finite(components[0].values.with_halo(), components[1].values.with_halo(),
                    components[2].values.with_halo());
}

bool is_finite(const particle_set& particles, particle_column first) {
  const auto column = [&](int axis) {
    return particles.column(static_cast<particle_column>(static_cast<int>(first) + axis))
        .view(newaxis, newaxis, whole);
  };
  return are_finite(column(0), column(1), column(2));
}

}  // namespace weft::pic
