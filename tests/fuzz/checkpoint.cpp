// Sources: apps/common/text.cpp apps/pic/engine/layout.cpp apps/pic/output/checkpoint_format.cpp
// Sources: apps/pic/output/checkpoint_reader.cpp apps/pic/output/files.cpp
#include "apps/pic/output/checkpoint.hpp"

#include <numeric>

#include "apps/pic/output/checkpoint_format.hpp"
#include "tests/fuzz/entry.hpp"

namespace weft::pic {
namespace {

/// The bytes follow a right preamble, since no mutation would pass the checksum.
void fuzz_checkpoint(std::string_view bytes) {
  const checkpoint_preamble preamble{.file_bytes = sizeof preamble + bytes.size(),
                                     .checksum = extend_checksum(0, bytes.data(), bytes.size())};
  setup run;
  run.grid = {.cells = {2, 1, 1}, .lo = {0, 0, 0}, .hi = {1, 1, 1}, .periodic = {true, true, true}};
  run.species.emplace_back().name = "e";
  run.restart =
      fuzz::file_with(std::string(reinterpret_cast<const char*>(&preamble), sizeof preamble).append(bytes));
  const std::unique_ptr<state_source> saved = read_checkpoint(run, /*verifies_checksum=*/true);
  fuzz::require(saved->clock().step >= 0 && std::isfinite(saved->clock().time), "the clock is in order");

  const distributed::box<3> entire{{}, saved_shape(run)};
  std::vector<double> values(static_cast<std::size_t>(entire.size()));
  for (std::size_t quantity = 0; quantity < saved_quantity_count; ++quantity)
    saved->read_grid(static_cast<grid_quantity>(quantity), entire, values.data());
  const std::vector<index_t> counts = saved->particle_counts(0);
  const index_t total = std::accumulate(counts.begin(), counts.end(), index_t{0});
  std::vector<double> weights(static_cast<std::size_t>(total));
  saved->read_particles(0, particle_column::weight, 0, total, weights.data());
  for (int rank = 0; rank < std::ssize(counts); ++rank) saved->read_order(0, rank);
}

const bool has_checkpoint = fuzz::add_entry("checkpoint", fuzz_checkpoint);

}  // namespace
}  // namespace weft::pic
