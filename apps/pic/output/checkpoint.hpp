// A run's whole state in one file, which any number of ranks can write and read.
#pragma once

#include <memory>
#include <string>

#include "apps/pic/engine/simulation.hpp"

namespace weft::pic {

/// Collective. The file has its name only once all of it is on the disk.
void write_checkpoint(const std::string& path, const setup& run, const simulation& state,
                      const distributed::communicator& ranks);

/// Opens `run.restart`, and refuses it unless it is whole and fits the setup.
std::unique_ptr<state_source> read_checkpoint(const setup& run, bool verifies_checksum);
/// The same as a collective call. The checksum takes a pass over the whole file, which one rank makes for
/// all.
std::unique_ptr<state_source> open_checkpoint(const setup& run, const distributed::communicator& ranks);

}  // namespace weft::pic
