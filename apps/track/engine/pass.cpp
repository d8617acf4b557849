#include "apps/track/engine/pass.hpp"

#include <algorithm>

namespace weft::track {

std::vector<pass> passes_of(const settings& chosen) {
  const double beam = chosen.beam_z_sigmas * chosen.beam_z_sigma;
  std::vector<pass> passes;
  const auto add_prompt = [&](double pt) {
    // Scattering in the first layers moves a soft track's d0.
    const double d0 = std::max(chosen.most_d0, chosen.most_d0 * chosen.second_pass_pt / pt);
    passes.push_back({pt, beam + chosen.z_slack, d0, 0, false, 0});
  };
  for (const double pt : {chosen.first_pass_pt, chosen.second_pass_pt}) {
    if (pt > chosen.min_pt) add_prompt(pt);
  }
  add_prompt(chosen.min_pt);
  for (const displaced_search& wide : chosen.displaced) {
    if (wide.is_for_soft_tracks && chosen.min_pt >= chosen.second_pass_pt) continue;
    passes.push_back({std::max(chosen.min_pt, wide.pt), beam + wide.z_slack, chosen.most_d0,
                      wide.d0_per_radius, true, wide.most_in_sector});
  }
  return passes;
}

}  // namespace weft::track
