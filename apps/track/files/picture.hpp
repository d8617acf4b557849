#pragma once

#include <span>
#include <string>

#include "apps/track/files/readers.hpp"

namespace weft::track {

/// The x-y and z-r views, with a colour for each track and the other hits in grey.
std::string event_svg(std::span<const placed_hit> hits, const tracks_file& tracks);

}  // namespace weft::track
