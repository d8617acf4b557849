#pragma once

#include <weft/core/config.hpp>

namespace weft::inline WEFT_ABI::detail {

enum class strategy : std::uint8_t {
  // Any back end.
  temporary,
  reduce_all,
  reduce_long_inner,
  reduce_short_inner,
  reduce_outer,
  reduce_split,
  one_pass,
  // CPU.
  direct,
  staged,
  flattened,
  transposed,
  streamed,
  threaded,
  reduce_few,
  reduce_folded,
  reduce_widened,
  // GPU.
  packed,
  strided,
  tiled,
  byte_squares,
  shared_strides,
  pieces,
  reduce_rounds,
  realigned,
  arguments_in_memory,
  vendor,
};

constexpr std::uint32_t bit(strategy taken) { return 1U << static_cast<unsigned>(taken); }

/// The strategies that this thread has used since the last call to `take_strategies`.
void note(strategy taken);
std::uint32_t take_strategies();

/// The sizes at which plans change. Tests lower them, to reach every path with small arrays.
struct thresholds {
  index_t bytes_per_thread = index_t{128} << 10;  ///< Less than this does not repay a fork.
  index_t terms_per_split = 60000;                ///< The least that one CPU task reduces.
  index_t streaming_bytes = index_t{24} << 20;    ///< Larger outputs bypass the cache.
  index_t piece_limit = index_t{1} << 30;         ///< For 32-bit counts and offsets, with headroom.
  index_t cells_per_item = 4;                     ///< The least that one GPU item reduces in a split.
  index_t small_statement = index_t{64} << 10;    ///< With fewer elements, a GPU item takes one.
  index_t pass_groups = 2048;     ///< With fewer GPU groups in a pass, an item takes one cell.
  index_t pass_tile = 2048;       ///< The elements that a CPU's statements take in turn.
  bool vendor_algorithms = true;  ///< Else scans and sorts take the portable kernels.
};

thresholds& planner_thresholds();

}  // namespace weft::inline WEFT_ABI::detail
