// Sums over this rank's fields and particles.
#pragma once

#include "apps/pic/engine/fields.hpp"
#include "apps/pic/engine/particles.hpp"

namespace weft::pic {

double absolute_sum(const view<const double, 3, device>& values);
double absolute_sum(const view<const double, 1, device>& values);

/// The integral of the components' squares, in cells. The halos must be filled.
double integral_of_squares(const grid_layout& layout, std::span<const grid_field> components);
/// The sum of w (gamma - 1) c^2.
double kinetic_energy_per_mass(const particle_set& particles);

/// Of the three components of a field.
bool is_finite(const grid_layout& layout, std::span<const grid_field> components);
/// Of three columns, from `first` on.
bool is_finite(const particle_set& particles, particle_column first);

}  // namespace weft::pic
