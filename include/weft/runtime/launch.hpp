#pragma once

#include <weft/backend/backend.hpp>

namespace weft {

/// Calls `body(i, j, ...)` once for each index of `extents`, counting from 0, in no fixed order and in
/// parallel. The last index varies fastest between neighbouring items.
template <class S = host, int N, class Body>
void launch(const char* name, const shape_t<N>& extents, const Body& body) {
  if (detail::checked_size(name, extents, 1) > 0) detail::backend_of<S>::launch(name, extents, body);
}

}  // namespace weft
