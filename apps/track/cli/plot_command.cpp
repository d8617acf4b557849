#include "apps/track/cli/commands.hpp"
#include "apps/track/cli/outputs.hpp"
#include "apps/track/cli/tracks_for.hpp"
#include "apps/track/files/picture.hpp"

namespace weft::track {

void run_plot(const plot_arguments& given) {
  outputs files({given.hits, given.tracks});
  output_file& picture = files.add(given.out);
  const placed_hits_file event = read_placed_hits(given.hits);
  tracks_file tracks{{}, event_of(given.hits), std::vector<int>(event.hits.size()), {}};
  if (!given.tracks.empty()) tracks = tracks_for(event, given.tracks);
  picture.write(event_svg(event.hits, tracks));
  files.commit();
}

}  // namespace weft::track
