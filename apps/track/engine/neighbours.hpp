// For each row of each layer, the layers in which a seed's other two hits may lie.
#pragma once

#include "apps/track/engine/geometry.hpp"
#include "apps/track/engine/pass.hpp"

namespace weft::track {

struct neighbour {
  std::int16_t layer;
  bool skips_one;  // whether every line to it crosses another layer first
};

/// What kernels capture. Row k has its inner neighbours from `starts[2 k]` and its outer ones from `starts[2
/// k + 1]`.
struct neighbours_view {
  const neighbour* entries;
  const int* starts;
};

/// Found by drawing straight lines from the beam through each row, and taking two layers on either side.
class neighbours {
 public:
  neighbours(const geometry& layout, const pass& region);

  neighbours_view view() const { return {entries_.data(), starts_.data()}; }

 private:
  array<neighbour, 1, device> entries_;
  array<int, 1, device> starts_;
};

}  // namespace weft::track
