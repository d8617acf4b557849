// The helix through three hits.
#pragma once

#include "apps/track/engine/bins.hpp"
#include "apps/track/engine/helix.hpp"

namespace weft::track {

/// Coordinates with the middle hit at the origin, and x pointing away from the z axis.
class radial_frame {
 public:
  WEFT_INLINE explicit radial_frame(const vec3& middle)
      : origin_(middle),
        radius_(radius_of(middle)),
        cosine_(middle[0] / radius_),
        sine_(middle[1] / radius_) {}

  WEFT_INLINE double radius() const { return radius_; }
  WEFT_INLINE vec3 local(const vec3& point) const {
    const vec3 d = point - origin_;
    return {d[0] * cosine_ + d[1] * sine_, d[1] * cosine_ - d[0] * sine_, d[2]};
  }
  WEFT_INLINE vec3 global_direction(const vec3& d) const {
    return {d[0] * cosine_ - d[1] * sine_, d[1] * cosine_ + d[0] * sine_, d[2]};
  }

 private:
  vec3 origin_;
  double radius_, cosine_, sine_;
};

/// Inverted about the middle hit, the circle through all three is a straight line.
struct triplet {
  double curvature;  // positive anticlockwise
  vec2 heading;      // at the middle hit, in its frame
  double d0;
  double inner_arc, outer_arc;

  WEFT_INLINE triplet(double radius, const vec3& inner, const vec3& outer) {
    const double inner2 = squared(inner[0]) + squared(inner[1]),
                 outer2 = squared(outer[0]) + squared(outer[1]);
    const vec2 line{outer[0] * inner2 - inner[0] * outer2, outer[1] * inner2 - inner[1] * outer2};
    const double scale = 1 / l2_norm(line);
    heading = scale * line;
    curvature = 2 * scale * (inner[1] * outer[0] - inner[0] * outer[1]);
    const double twice = radius * (curvature * radius - 2 * heading[1]);
    d0 = twice / (1 + std::sqrt(1 + curvature * twice));
    inner_arc = arc_of(std::sqrt(inner2));
    outer_arc = arc_of(std::sqrt(outer2));
  }

  WEFT_INLINE double arc_of(double chord) const { return chord * arc_per_chord(0.5 * curvature * chord); }
};

}  // namespace weft::track
