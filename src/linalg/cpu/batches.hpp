#pragma once

#include <weft/backend/cpu/threads.hpp>
#include <weft/runtime/atomic.hpp>

#include "../routines.hpp"

namespace weft::inline WEFT_ABI::detail::linalg {

/// Calls `step(position)` for each, on as many threads as `bytes` repay.
template <class Step>
void each_position(index_t count, index_t bytes, const Step& step) {
  parallel_ranges(count, bytes, [&](index_t begin, index_t end) {
    for (index_t position = begin; position < end; ++position) step(position);
  });
}

/// The first position for which `step` gives false.
template <class Step>
index_t first_to_fail(index_t count, index_t bytes, const Step& step) {
  index_t first = no_failure;
  each_position(count, bytes, [&](index_t position) {
    if (!step(position)) atomic_min(first, position);
  });
  return first;
}

/// The traffic to share among weft's threads, for calls of OpenBLAS: none for matrices that it shares among
/// its own, and no more than makes as many threads as it can serve.
index_t bytes_to_share(const stack& a, const stack& b);

}  // namespace weft::inline WEFT_ABI::detail::linalg
