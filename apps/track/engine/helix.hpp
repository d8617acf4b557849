// A ray's path as a helix in the field at its start: good enough to choose a layer and a length to propagate.
#pragma once

#include "apps/track/engine/filter.hpp"

namespace weft::track {

inline constexpr double no_path = 1e30;

/// asin(x) / x, which is the length of an arc over that of its chord. It is 0.1% short at x = 0.6, and 13%
/// at 1.
WEFT_INLINE double arc_per_chord(double x) {
  const double x2 = x * x < 1 ? x * x : 1;
  return 1 + x2 * (1.0 / 6 + x2 * (3.0 / 40 + x2 * (5.0 / 112 + x2 * (35.0 / 1152 + x2 * 0.05))));
}

class helix {
 public:
  WEFT_INLINE helix(const ray& from, const vec3& unit_turn) : z_(from.position[2]), rise_(from.direction[2]) {
    const vec3 &x = from.position, &t = from.direction;
    sine_ = std::sqrt(t[0] * t[0] + t[1] * t[1]);
    per_sine_ = 1 / sine_;
    radius2_ = x[0] * x[0] + x[1] * x[1];
    outward_ = (x[0] * t[0] + x[1] * t[1]) * per_sine_;
    sideways_ = (x[1] * t[0] - x[0] * t[1]) * per_sine_;
    curvature_ = from.qop * (unit_turn[1] * t[0] - unit_turn[0] * t[1]) * per_sine_ * per_sine_ * per_sine_;
  }
  WEFT_INLINE explicit helix(const ray& from)
      : helix(from, turn_per_qop(from.direction, solenoid_field(from.position))) {}

  /// How fast phi grows along the path as seen from +z, in 1/mm.
  WEFT_INLINE double curvature() const { return curvature_; }
  WEFT_INLINE double radius2() const { return radius2_; }
  WEFT_INLINE double z_after(double path) const { return z_ + path * rise_; }

  /// The path to where a cylinder is crossed outwards (`sense` 1) or inwards (-1), or `no_path`.
  WEFT_INLINE double path_to_radius(double radius, int sense) const {
    const double gain = radius * radius - radius2_, k = curvature_;
    const double discriminant = outward_ * outward_ + gain * (1 + k * sideways_ - 0.25 * k * k * gain);
    if (!(discriminant > 0 && outward_ * sense > 0)) return no_path;
    const double tangents = gain / (outward_ + sense * std::sqrt(discriminant));
    return tangents * angle_per_tangent(0.5 * k * tangents) * per_sine_;
  }

  WEFT_INLINE double path_to_z(double z) const {
    return std::fabs(rise_) > 1e-9 ? (z - z_) / rise_ : no_path;
  }

  /// The square of the radius after a path, or a negative number if it has turned back from `sense` by then.
  WEFT_INLINE double radius2_after(double path, int sense) const {
    const double arc = path * sine_, half = 0.5 * curvature_ * arc, h2 = half * half;
    if (!(h2 < pi * pi / 4)) return -1;
    const double chord = arc * (1 - h2 * (1.0 / 6 - h2 * (1.0 / 120 - h2 * (1.0 / 5040))));
    const double cosine = 1 - h2 * (0.5 - h2 * (1.0 / 24 - h2 * (1.0 / 720)));
    const double lever = 1 + curvature_ * sideways_;
    if (sense * (outward_ * (2 * cosine * cosine - 1) + chord * cosine * lever) < 0) return -1;
    return radius2_ + chord * (2 * outward_ * cosine + chord * lever);
  }

  /// The path to the closest approach to the z axis, which is negative if that lies behind.
  WEFT_INLINE double path_to_axis() const {
    const double lever = 1 + curvature_ * sideways_, sine = -curvature_ * outward_;
    const double tangents = -2 * outward_ / (lever + std::sqrt(lever * lever + sine * sine));
    return tangents * angle_per_tangent(0.5 * curvature_ * tangents) * per_sine_;
  }

  /// The distance from the z axis there, which is positive if the axis lies to the right.
  WEFT_INLINE double d0() const {
    const double twice = 2 * sideways_ + curvature_ * radius2_;
    return twice / (1 + std::sqrt(1 + curvature_ * twice));
  }

 private:
  WEFT_INLINE static double angle_per_tangent(double x) {
    const double x2 = x * x;
    return x2 < 0.04 ? 1 - x2 * (1.0 / 3 - x2 * (0.2 - x2 * (1.0 / 7))) : std::atan(x) / x;
  }

  double z_, rise_, sine_, per_sine_, radius2_, curvature_;
  double outward_, sideways_;  // the position along the direction and across it, as seen from +z
};

/// The path from a ray to a point that lies on it.
WEFT_INLINE double path_to_point(const ray& from, double curvature, const vec3& point) {
  const vec3 apart = point - from.position;
  const double ahead = dot(apart, from.direction), chord = radius_of(apart);
  if (ahead < 40) return ahead;
  return std::sqrt(squared(chord * arc_per_chord(0.5 * curvature * chord)) + squared(apart[2]));
}

}  // namespace weft::track
