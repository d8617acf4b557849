// A detector of TrackML's kind with other dimensions and a fifth of its modules. Neighbours overlap by enough
// that a track from the beam line above 0.5 GeV cannot pass between them.
#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <tuple>

#include <weft/core/small_products.hpp>

#include "apps/track/detector/physics.hpp"
#include "apps/track/simulate/simulator.hpp"

namespace weft::track {
namespace {

constexpr double azimuthal_cover = 1.18, barrel_tilt = 0.14, ring_overlap = 0.03;

struct barrel_kind {
  double half_length;
  int rings;
  double half_u, z_overlap, stagger;
};

struct disc_kind {
  double inner_radius, outer_radius;
  int rings, sectors;  // an even number of sectors, since they alternate in z
  double stagger;
};

vec3 outwards(double phi) { return {std::cos(phi), std::sin(phi), 0}; }
double alternating(int i) { return i % 2 == 0 ? 1 : -1; }

void add_barrel(detector& modules, int volume, std::initializer_list<double> radii, const barrel_kind& kind) {
  const vec3 v{0, 0, 1};
  const double pitch = 2 * kind.half_length / kind.rings;
  int layer = 0;
  for (const double radius : radii) {
    layer += 2;
    const int staves = static_cast<int>(std::ceil(azimuthal_cover * pi * radius / kind.half_u));
    for (int ring = 0; ring < kind.rings; ++ring) {
      for (int stave = 0; stave < staves; ++stave) {
        const double phi = 2 * pi * stave / staves, z = (ring + 0.5) * pitch - kind.half_length;
        const vec3 centre = (radius + alternating(ring) * kind.stagger) * outwards(phi) + z * v;
        const vec3 w = outwards(phi + barrel_tilt);
        modules.push_back({volume, layer, 1 + ring * staves + stave, centre, cross(v, w), v, w, kind.half_u,
                           kind.half_u, (pitch + kind.z_overlap) / 2});
      }
    }
  }
}

void add_disc(detector& modules, int volume, int layer, double z, const disc_kind& kind) {
  const vec3 w{0, 0, z > 0 ? 1 : -1};
  const double pitch = (kind.outer_radius - kind.inner_radius) / kind.rings;
  const double spread = std::tan(azimuthal_cover * pi / kind.sectors);
  for (int ring = 0; ring < kind.rings; ++ring) {
    const double inner = (kind.inner_radius + ring * pitch) * (1 - ring_overlap),
                 outer = (kind.inner_radius + (ring + 1) * pitch) * (1 + ring_overlap);
    for (int sector = 0; sector < kind.sectors; ++sector) {
      const vec3 v = outwards(2 * pi * (sector + 0.5 * ring) / kind.sectors);
      const double depth = std::abs(z) + kind.stagger * (2 * alternating(ring) + alternating(sector));
      modules.push_back({volume, layer, 1 + ring * kind.sectors + sector, (inner + outer) / 2 * v + depth * w,
                         cross(v, w), v, w, inner * spread, outer * spread, (outer - inner) / 2});
    }
  }
}

/// The end caps on both sides of a barrel volume.
void add_discs(detector& modules, int barrel_volume, std::initializer_list<double> depths,
               const disc_kind& kind) {
  int layer = 0;
  for (const double depth : depths) {
    layer += 2;
    add_disc(modules, barrel_volume - 1, layer, -depth, kind);
    add_disc(modules, barrel_volume + 1, layer, depth, kind);
  }
}

}  // namespace

detector small_detector() {
  const barrel_kind pixels{480, 6, 10, 14, 0.3}, strips{1050, 7, 32, 24, 1.5};
  detector modules;
  add_barrel(modules, 8, {34, 70, 115, 170}, pixels);
  add_barrel(modules, 13, {270, 400, 560}, strips);
  add_barrel(modules, 17, {760}, strips);
  add_discs(modules, 8, {600, 760, 950, 1180, 1450}, {32, 175, 2, 24, 0.7});
  add_discs(modules, 13, {1230, 1600, 2050, 2600}, {240, 600, 2, 32, 1.5});
  add_discs(modules, 17, {1230, 1600, 2050, 2600}, {660, 800, 1, 48, 1.5});
  std::ranges::sort(modules, {}, [](const sensor_module& m) { return std::tuple(m.volume, m.layer, m.id); });
  return modules;
}

}  // namespace weft::track
