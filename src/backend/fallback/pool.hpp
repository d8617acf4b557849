// Device memory straight from the vendor. With these, pool.cpp supplies `allocate`, `release` and `trim`.
#pragma once

#include "../driver.hpp"

namespace weft::inline WEFT_ABI::detail::driver {

/// Null if there is no room.
void* allocate_unpooled(std::size_t bytes, int device);
/// No work may still use it.
void release_unpooled(void* data, int device) noexcept;

}  // namespace weft::inline WEFT_ABI::detail::driver
