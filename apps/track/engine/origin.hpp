// How common particles are that come from where a track points.
#pragma once

#include "apps/track/engine/helix.hpp"
#include "apps/track/engine/records.hpp"

namespace weft::track {

/// The logarithm of the count of particles in a unit of the five parameters. Nine in ten come from the beam,
/// and the rest from a wide region around it. They are spread evenly over 6 units of eta and 10 of q/pT. The
/// variances are those of the two offsets at the closest approach.
WEFT_INLINE double log_abundance(const context& with, const helix& path, double sin_theta,
                                 const vec2& variances) {
  constexpr double beam_width = 0.02, wide_d0 = 3, wide_z0 = 10, hits_per_particle = 10;
  const double d0 = path.d0(), z0 = path.z_after(path.path_to_axis()), sine2 = squared(sin_theta);
  const double d0_variance = variances[0] + squared(beam_width);
  const double z0_variance = variances[1] / sine2 + squared(with.chosen.beam_z_sigma);
  // Student's distributions, for their tails: 3 degrees of freedom from the beam, and 1 otherwise.
  const double from_beam =
      0.135 / (std::sqrt(d0_variance * z0_variance) *
               squared((1 + d0 * d0 / (3 * d0_variance)) * (1 + z0 * z0 / (3 * z0_variance))));
  const double z_scale = wide_z0 + with.chosen.beam_z_sigma;
  const double displaced =
      wide_d0 * z_scale / (pi * pi * (d0 * d0 + wide_d0 * wide_d0) * (z0 * z0 + z_scale * z_scale));
  const double particles = 1 + with.bins.count / hits_per_particle;
  return std::log(particles * (0.9 * from_beam + 0.1 * displaced) / (2 * pi * 6 * 10 * sine2 * sine2));
}

/// The same for an estimate at the innermost hit, on a layer with such a kink.
WEFT_INLINE double log_abundance(const context& with, const estimate& state, const surroundings& near,
                                 double kink_variance) {
  const helix path(deviated(state.reference, near.axes, state.deviation), near.unit_turn);
  const double s = path.path_to_axis();
  const mat<double, 2, 5> to_axis{{1.0, 0.0, s, 0.0, 0.5 * s * s * dot(near.unit_turn, near.axes.across)},
                                  {0.0, 1.0, 0.0, s, 0.0}};
  const vec2 variances = diagonal(transform_covariance(to_axis, state.covariance));
  return log_abundance(with, path, near.axes.sin_theta(), variances + s * s * kink_variance);
}

}  // namespace weft::track
