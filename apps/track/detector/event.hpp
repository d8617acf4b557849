// What is known of an event besides its hits' modules.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "apps/track/detector/detector.hpp"

namespace weft::track {

/// Names a hit, a particle or an event in a file.
using identifier = std::int64_t;

inline constexpr identifier noise = 0;
inline constexpr identifier unknown_particle = -1;

/// As it is produced.
struct particle {
  identifier id;
  vec3 vertex, momentum;
  int charge;
  int hits = 0;
};

/// Where a hit's particle crossed the module, and its momentum on arrival. Noise has no momentum.
struct true_hit {
  identifier particle;
  vec3 position, momentum;
  double weight;
};

/// A hit as its file has it, which needs no detector.
struct placed_hit {
  vec3 position;
  int volume, layer, module_id;
};

inline std::vector<placed_hit> place(std::span<const hit> hits, const detector& modules) {
  std::vector<placed_hit> placed;
  placed.reserve(hits.size());
  for (const hit& each : hits) {
    const sensor_module& on = modules[static_cast<std::size_t>(each.module_index)];
    placed.push_back({each.position, on.volume, on.layer, on.id});
  }
  return placed;
}

}  // namespace weft::track
