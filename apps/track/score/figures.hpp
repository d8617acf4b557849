// How well tracks agree with the truth. All spans but `particles` have one entry for each hit, in one order.
// Track 0 holds the unassigned hits. A share of nothing is 0.
#pragma once

#include <span>
#include <vector>

#include "apps/track/detector/event.hpp"

namespace weft::track {

/// TrackML's score: the share of the weight that lies in a track that matches the hit's own particle.
double trackml_score(std::span<const int> track_of_hit, std::span<const identifier> particle_of_hit,
                     std::span<const double> weights);

struct rates {
  double efficiency = 0, fake_rate = 0, duplicate_rate = 0;
  int sought_particles = 0, counted_tracks = 0;  // what they are shares of
  std::vector<identifier> missed_particles;
  std::vector<int> fake_tracks, duplicate_tracks;
};

/// Over the particles and the tracks above 1 GeV; docs/track.md has the definitions.
rates rates_of(std::span<const int> track_of_hit, std::span<const identifier> particle_of_hit,
               std::span<const placed_hit> hits, std::span<const particle> particles);

}  // namespace weft::track
