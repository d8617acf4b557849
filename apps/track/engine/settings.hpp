// Every number that steers the finder. Lengths are in mm and momenta in GeV. A quality is the logarithm of
// the odds that hits are a particle's, and not a chance alignment.
#pragma once

#include <weft/core/shape.hpp>

namespace weft::track {

struct displaced_search {
  int most_in_sector;  // hits left in an eighth of any layer; 0 for any number
  double pt;           // or min_pt, if that is more
  double z_slack, d0_per_radius;
  bool is_for_soft_tracks;  // and so left out unless min_pt is below second_pass_pt
};

struct settings {
  double beam_z_sigma = 5.5;
  double min_pt = 0.5;

  // Passes. Each works on the hits that the ones before it left.
  double first_pass_pt = 0.9, second_pass_pt = 0.4;
  // The last ones seek particles that start away from the beam. The fewer hits are left, the wider they can
  // look.
  displaced_search displaced[3] = {
      {0, 0.8, 30, 0.15, false}, {250, 0, 150, 0.4, true}, {130, 0, 900, 0.9, true}};

  // Seeds
  double beam_z_sigmas = 4, z_slack = 3, most_d0 = 1.5;
  double kink_sigmas = 3.5;
  int seeds_per_hit = 3;
  double seed_margin = 1.5;  // how far a hit's other seeds may rank below its best

  // Following
  double chi2_gate = 30;
  double core_chi2 = 8, tail_slope = 0.2;  // beyond the core a hit costs less than a Gaussian would have it
  int branches_per_candidate = 2, branches_per_seed = 3;
  double branch_margin = 5;  // how far a seed's other branches may fall below its best
  double quality_floor = -8;
  int most_holes = 2;
  double hole_cost = 3;
  double overlap_gain = 1.5;  // the most for a further hit in a layer, since a wrong hit has its twin too
  int most_steps = 30;

  // Pruning and ambiguity
  int least_layers = 4;
  double least_outward_quality = 0, least_quality = 4;
  double most_shared_outward = 0.5, most_shared = 0.25;

  // These change the time and the memory, and never the tracks.
  bool sorts_candidates = false;
  int items_per_hit = 0;        // that share a middle hit's search; 0 suits the device
  index_t seeds_per_batch = 0;  // 0 suits the device
  index_t first_capacity = 0;   // of each buffer that grows; 0 suits the event
};

}  // namespace weft::track
