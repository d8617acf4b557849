// A particle's state at a point of its path, and what is known of it.
#pragma once

#include <weft/core/small_products.hpp>

#include "apps/track/detector/physics.hpp"

namespace weft::track {

using vec2 = vec<double, 2>;
using vec5 = vec<double, 5>;
using mat5 = mat<double, 5>;

struct ray {
  vec3 position, direction;
  double qop;
};

/// The same path, run backwards.
WEFT_INLINE ray reversed(const ray& r) { return {r.position, -1.0 * r.direction, -r.qop}; }

/// Two unit vectors at right angles to a direction: `across` is where phi grows, and `up` where theta falls.
struct frame {
  vec3 across, up;

  WEFT_INLINE explicit frame(const vec3& t) {
    const double sine = std::sqrt(t[0] * t[0] + t[1] * t[1]), x = t[0] * (1 / sine), y = t[1] * (1 / sine);
    across = {-y, x, 0.0};
    up = {-t[2] * x, -t[2] * y, sine};
  }
  WEFT_INLINE double sin_theta() const { return up[2]; }
};

/// The five parameters: two offsets and two angles along the axes of a reference ray's frame, and a change of
/// q/p. Being differences, they need no wrapping.
inline constexpr int offset_across = 0, offset_up = 1, angle_across = 2, angle_up = 3, qop_change = 4;

struct estimate {
  ray reference;
  vec5 deviation;
  mat5 covariance;
};

WEFT_INLINE vec3 normalised(const vec3& a) { return a * (1 / l2_norm(a)); }
WEFT_INLINE double squared(double x) { return x * x; }
WEFT_INLINE double radius_of(const vec3& p) { return std::sqrt(p[0] * p[0] + p[1] * p[1]); }

WEFT_INLINE ray deviated(const ray& from, const frame& axes, const vec5& by) {
  return {from.position + by[offset_across] * axes.across + by[offset_up] * axes.up,
          normalised(from.direction + by[angle_across] * axes.across + by[angle_up] * axes.up),
          from.qop + by[qop_change]};
}

/// Whether theta stays inside (0, pi), and everything is finite with variances above zero.
WEFT_INLINE bool is_sound(const estimate& state, const frame& axes) {
  const vec5 variances = diagonal(state.covariance);
  bool is_positive = axes.sin_theta() - state.deviation[angle_up] * state.reference.direction[2] > 0;
  WEFT_UNROLL
  for (int i = 0; i < 5; ++i) is_positive &= variances[i] > 0;
  return is_positive && dot(state.deviation, state.deviation) + dot(variances, variances) < 1e200;
}

}  // namespace weft::track
