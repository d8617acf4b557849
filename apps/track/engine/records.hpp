// What the stages of a pass hand to each other.
#pragma once

#include <weft/runtime/atomic.hpp>

#include "apps/track/engine/bins.hpp"
#include "apps/track/engine/settings.hpp"

namespace weft::track {

inline constexpr int most_hits = 40, most_hits_per_layer = 4, most_seeds_per_hit = 4;

/// Hits in the order in which they were met.
struct track {
  ray end;  // at the last hit, pointing on
  double quality;
  int start;  // the place of its seed, or of the track that it reverses, which breaks ties
  int layers, count;
  int hits[most_hits];
};

enum tally : int {
  cut_by_hit_limit,
  cut_by_seed_limit,
  cut_by_hole_limit,
  cut_by_length,
  cut_by_quality,
  cut_triplet,
  coincident_hit,
  numerical_failure,
  tally_kinds
};

/// Counters in many copies, so that threads seldom share one.
struct tallies {
  static constexpr int copies = 64, stride = tally_kinds;
  index_t* counts;

  WEFT_INLINE void add(tally kind, index_t item, index_t amount = 1) const {
    if (amount > 0) atomic_add(counts[item / 32 % copies * stride + kind], amount);
  }
};

/// What the kernels of a pass capture.
struct context {
  geometry_view layout;
  bins_view bins;
  settings chosen;
  tallies counted;

  WEFT_INLINE const module_axes& module_of(int hit) const {
    return layout.modules[bins.hits[hit].module_index];
  }
  WEFT_INLINE int layer_of(int hit) const { return module_of(hit).layer; }
  WEFT_INLINE const sensor& sensor_at(int hit) const { return layout.layers[layer_of(hit)].kind; }
  WEFT_INLINE measurement measured(int hit, const ray& at, const surroundings& near) const {
    return measure(at, near, bins.hits[hit].position, module_of(hit), sensor_at(hit));
  }
};

}  // namespace weft::track
