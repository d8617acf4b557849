// TrackML's files. Each reader takes a path, or a text_file that is already in memory, and throws
// input_error.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/track/detector/event.hpp"
#include "apps/track/files/text_file.hpp"

namespace weft::track {

/// The id of each row of a file, and where it stands.
struct row_ids {
  std::string path;
  std::vector<identifier> ids;
  std::vector<std::size_t> lines;
};

struct hits_file : row_ids {
  std::vector<hit> hits;
};

struct placed_hits_file : row_ids {
  std::vector<placed_hit> hits;
};

/// Truth, or labels, which have no weights.
struct truth_file : row_ids {
  std::vector<identifier> particle_of_hit;
  std::optional<std::vector<double>> weights;
};

/// One event of a tracks file.
struct tracks_file : row_ids {
  identifier event = 0;
  std::vector<int> track_of_hit;  // 0 for none, or 1 + an index into `track_ids`
  std::vector<identifier> track_ids;
};

detector parse_detector(const text_file& file);
hits_file parse_hits(const text_file& file, const detector& modules);
placed_hits_file parse_placed_hits(const text_file& file);
truth_file parse_truth(const text_file& file);
std::vector<particle> parse_particles(const text_file& file);
/// The rows of `event`, or all of them if the file has only one event.
tracks_file parse_tracks(const text_file& file, identifier event);

inline detector read_detector(const std::string& path) { return parse_detector(load(path)); }
inline hits_file read_hits(const std::string& path, const detector& modules) {
  return parse_hits(load(path), modules);
}
inline placed_hits_file read_placed_hits(const std::string& path) { return parse_placed_hits(load(path)); }
inline truth_file read_truth(const std::string& path) { return parse_truth(load(path)); }
inline std::vector<particle> read_particles(const std::string& path) { return parse_particles(load(path)); }
inline tracks_file read_tracks(const std::string& path, identifier event) {
  return parse_tracks(load(path), event);
}

/// The number after "event" in the last part of the path, or 0.
identifier event_of(const std::string& path);

/// Throws if an id is there twice. `what` names the kind of id.
void check_unique(const row_ids& rows, std::string_view what);

/// For each hit of `wanted`, its row in `given`. Throws unless the two have the same hits.
std::vector<std::size_t> match_rows(const row_ids& wanted, const row_ids& given);

/// `values`, which go with the rows of `given`, in the order of the hits of `wanted`.
template <class T>
std::vector<T> in_order_of(const row_ids& wanted, const row_ids& given, const std::vector<T>& values) {
  std::vector<T> ordered;
  ordered.reserve(values.size());
  for (const std::size_t row : match_rows(wanted, given)) ordered.push_back(values[row]);
  return ordered;
}

}  // namespace weft::track
