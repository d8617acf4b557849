#pragma once

#include <weft/distributed/halo.hpp>

#include "messages.hpp"

namespace weft::inline WEFT_ABI::detail {

/// Checks that all ranks give the same widths, sizes of elements and corners. They compare beside the first
/// exchange of those on a communicator, so that no start waits, and later exchanges wait for neighbours
/// alone.
class halo_agreement {
 public:
  halo_agreement(const distributed::halo_options& options, std::span<const halo_operand> arrays);

  /// Gives the tag for the exchange's messages.
  message_tag start(halo_direction direction);
  /// Throws if the ranks differ.
  void finish(const char* operation);

 private:
  struct comparison;
  struct ledger;

  static ledger& ledger_of(MPI_Comm group);

  distributed::communicator ranks_;
  std::string description_;
  ledger* ledger_;
  std::shared_ptr<comparison> comparison_;
};

}  // namespace weft::inline WEFT_ABI::detail
