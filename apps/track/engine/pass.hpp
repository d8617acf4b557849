// One search, among the hits that earlier ones left.
#pragma once

#include <vector>

#include "apps/track/engine/settings.hpp"

namespace weft::track {

/// Where its seeds may come from.
struct pass {
  double min_pt;
  double z_reach;
  double most_d0, d0_per_radius;  // the limit on |d0| grows with the radius of a seed's inner hit
  bool is_displaced;
  int most_in_sector;
};

/// Stiff tracks from the beam come first, since they are the surest and thin out the hits for the rest.
std::vector<pass> passes_of(const settings& chosen);

}  // namespace weft::track
