// The field, material and resolutions of the TrackML detector, in mm, GeV and tesla.
#pragma once

#include <cmath>
#include <optional>
#include <weft/core/config.hpp>

#include "apps/track/detector/detector.hpp"

namespace weft::track {

inline constexpr double pi = 3.14159265358979323846;
inline constexpr double pion_mass = 0.1396;
/// The curvature, in 1/mm, of a unit charge of 1 GeV across 1 T.
inline constexpr double bending = 0.299792458e-3;

/// What a volume's modules measure, and what a layer of them does to a particle that crosses it squarely.
struct sensor {
  double sigma_u, sigma_v;
  double scattering;   // the rms angle times beta p
  double energy_loss;  // the mean
  double straggling;   // the rms change of q/p, as a share of it
};

constexpr std::optional<sensor> sensor_of(int volume) {
  switch (volume) {
    case 8: return sensor{0.015, 0.018, 1.2e-3, 0.4e-3, 0.002};
    case 13: return sensor{0.025, 0.33, 1.5e-3, 0.7e-3, 0.002};
    case 17: return sensor{0.035, 3.1, 1.8e-3, 0.9e-3, 0.002};
    case 7:
    case 9: return sensor{0.015, 0.018, 1.7e-3, 0.6e-3, 0.002};
    case 12:
    case 14: return sensor{0.025, 0.33, 5e-3, 1e-3, 0.02};
    case 16:
    case 18: return sensor{0.035, 3.1, 5e-3, 1e-3, 0.02};
    default: return std::nullopt;
  }
}

/// A finite solenoid along +z, to second order in the radius. The constants are a fit to TrackML's true momenta.
WEFT_INLINE vec3 solenoid_field(const vec3& position) {
  constexpr double strength = 1.092, half_length = 2582, shift = 142, radius2 = 1153.0 * 1153.0;
  const double near = half_length + (position[2] + shift), far = half_length - (position[2] + shift);
  const double a = 1 / std::sqrt(near * near + radius2), b = 1 / std::sqrt(far * far + radius2);
  const double a3 = a * a * a, b3 = b * b * b;
  const double on_axis = strength * (near * a + far * b);
  const double slope = strength * radius2 * (a3 - b3);
  const double bend = -3 * strength * radius2 * (near * a3 * a * a + far * b3 * b * b);
  const double r2 = position[0] * position[0] + position[1] * position[1];
  return {-0.5 * slope * position[0], -0.5 * slope * position[1], on_axis - 0.25 * r2 * bend};
}

}  // namespace weft::track
