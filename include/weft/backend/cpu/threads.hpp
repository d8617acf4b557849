#pragma once

#include <weft/core/config.hpp>

namespace weft::detail {

using range_body = void (*)(const void* context, index_t begin, index_t end);

/// Shares 0 to `count` among as many threads as `bytes` of traffic repay, or only the caller inside a
/// parallel region. An exception from `body` reaches the caller.
void parallel_ranges(index_t count, index_t bytes, range_body body, const void* context);

/// The same for a body of unknown cost, which is timed on its first items.
void parallel_ranges_timed(index_t count, range_body body, const void* context);

template <class Body>
void parallel_ranges(index_t count, index_t bytes, const Body& body) {
  const range_body call = [](const void* context, index_t begin, index_t end) {
    (*static_cast<const Body*>(context))(begin, end);
  };
  parallel_ranges(count, bytes, call, &body);
}

}  // namespace weft::detail
