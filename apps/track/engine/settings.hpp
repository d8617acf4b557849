// Every number that steers the finder.
#pragma once

namespace weft::track {

struct settings {
  double beam_z_sigma = 5.5;
  double min_pt = 0.5;
};

}  // namespace weft::track
