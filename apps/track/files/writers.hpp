// The text of the CSV files. Numbers have the fewest digits that read back the same.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "apps/track/detector/event.hpp"
#include "apps/track/engine/finder.hpp"

namespace weft::track {

std::string detector_csv(const detector& modules);
/// Hits are numbered from 1, in these two alike.
std::string hits_csv(std::span<const placed_hit> hits);
std::string truth_csv(std::span<const true_hit> truth);
std::string particles_csv(std::span<const particle> particles);

// These files hold the rows of several events under one header.
inline constexpr std::string_view tracks_header = "event_id,hit_id,track_id\n";
std::string tracks_rows(identifier event, std::span<const identifier> hit_ids,
                        std::span<const int> track_of_hit);

std::string params_header(bool has_event);
std::string params_rows(std::optional<identifier> event, std::span<const fitted_track> tracks);

}  // namespace weft::track
