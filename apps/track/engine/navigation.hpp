// Which layer a path meets next.
#pragma once

#include "apps/track/engine/geometry.hpp"
#include "apps/track/engine/helix.hpp"

namespace weft::track {

struct crossing {
  int layer;  // or -1 for none
  double path;
};

/// The cylinder and the disc that come next. Both only ever move on, so no layer is met twice.
class route {
 public:
  route() = default;

  /// From a ray on a layer, outwards (`sense` 1) or inwards (-1).
  WEFT_INLINE route(const geometry_view& g, const ray& from, int on_layer, int sense)
      : radial_step_(sense), z_step_(from.direction[2] > 0 ? 1 : -1) {
    cylinder_ = sense > 0 ? 0 : g.cylinder_count - 1;
    disc_ = z_step_ > 0 ? g.cylinder_count : g.layer_count - 1;
    leave(g, on_layer);
  }

  WEFT_INLINE int sense() const { return radial_step_; }

  WEFT_INLINE void leave(const geometry_view& g, int which) {
    if (which < g.cylinder_count) {
      cylinder_ = which + radial_step_;
    } else {
      disc_ = which + z_step_;
    }
  }

  /// The nearest layer that the path crosses or grazes, which then counts as left.
  WEFT_INLINE crossing next(const geometry_view& g, const helix& path) {
    constexpr double grazing = 8;
    while (has_cylinder(g) && (squared(g.layers[cylinder_].place) - path.radius2()) * radial_step_ <= 0)
      cylinder_ += radial_step_;
    while (has_disc(g) && (g.layers[disc_].place - path.z_after(0)) * z_step_ <= 0) disc_ += z_step_;

    double to_cylinder = cylinder_path(g, path), to_disc = disc_path(g, path);
    while (to_cylinder < no_path || to_disc < no_path) {
      if (to_cylinder <= to_disc) {
        const int which = cylinder_;
        const layer& wall = g.layers[which];
        const double z = path.z_after(to_cylinder),
                     slack = grazing + std::fabs(z) * wall.half_thickness / wall.place;
        cylinder_ += radial_step_;
        if (z > wall.low - slack && z < wall.high + slack) return {which, to_cylinder};
        to_cylinder = cylinder_path(g, path);
      } else {
        const int which = disc_;
        const layer& plate = g.layers[which];
        const double radius2 = path.radius2_after(to_disc, radial_step_), inner = plate.low - grazing;
        disc_ += z_step_;
        if (radius2 > inner * std::fabs(inner) && radius2 >= 0 && radius2 < squared(plate.high + grazing))
          return {which, to_disc};
        to_disc = radius2 < 0 ? no_path : disc_path(g, path);
      }
    }
    return {-1, no_path};
  }

 private:
  WEFT_INLINE bool has_cylinder(const geometry_view& g) const {
    return cylinder_ >= 0 && cylinder_ < g.cylinder_count;
  }
  WEFT_INLINE bool has_disc(const geometry_view& g) const {
    return disc_ >= g.cylinder_count && disc_ < g.layer_count;
  }

  WEFT_INLINE double cylinder_path(const geometry_view& g, const helix& path) const {
    return has_cylinder(g) ? path.path_to_radius(g.layers[cylinder_].place, radial_step_) : no_path;
  }
  WEFT_INLINE double disc_path(const geometry_view& g, const helix& path) const {
    const double length = has_disc(g) ? path.path_to_z(g.layers[disc_].place) : no_path;
    return length > 0 ? length : no_path;
  }

  int cylinder_, disc_, radial_step_, z_step_;
};

/// Whether an estimate on a layer is so far inside its extent that a particle would have left a hit.
WEFT_INLINE bool is_well_inside(const layer& surface, const estimate& state) {
  const double thickness = thickness_for(surface.cos_incidence(state.reference));
  const double sigma = std::sqrt(state.covariance(offset_up, offset_up));
  const double margin = 2 + (2 * sigma + surface.half_thickness) * thickness;
  const double at = surface.coordinate_of(state.reference.position);
  return at > surface.low + margin && at < surface.high - margin;
}

struct journey {
  int holes;
  mat5 jacobian;
};

/// Carries an estimate from one layer to a point on the same or another, through the material of any between.
template <class Field>
WEFT_INLINE journey travel(const geometry_view& g, estimate& state, route& way, int from_layer, int to_layer,
                           const vec3& point, double qop) {
  journey done{0, mat5::identity()};
  for (bool is_first = true;; is_first = false) {
    const frame axes(state.reference.direction);
    const ray now = deviated(state.reference, axes, state.deviation);
    const helix path(now);
    const double whole_way = path_to_point(now, path.curvature(), point);
    route tried = way;
    const crossing stop = from_layer == to_layer ? crossing{-1, no_path} : tried.next(g, path);
    const bool is_last = stop.layer == to_layer || !(stop.path < whole_way - 20);

    const transport step = propagate<Field>(now, axes, is_last ? whole_way : stop.path);
    predict(state, step);
    if constexpr (Field::has_gradient)
      done.jacobian = is_first ? step.jacobian : step.jacobian * done.jacobian;
    if (is_last) break;
    way = tried;
    const layer& passed = g.layers[stop.layer];
    if (is_well_inside(passed, state)) {
      ++done.holes;
      interact(state, passed.kind, passed.cos_incidence(state.reference), qop, way.sense());
    }
  }
  way.leave(g, to_layer);
  return done;
}

}  // namespace weft::track
