// The space in which a test executable runs its statements: TEST_SPACE is host, device or simulated.
#pragma once

#include <weft/weft.hpp>

#include "support/simulated_gpu.hpp"

#if !defined(TEST_SPACE)
#define TEST_SPACE device
#endif

namespace test {

using weft::device;
using weft::host;
using space = TEST_SPACE;

inline constexpr bool on_gpu = weft::detail::backend_of<space>::description().is_gpu;

}  // namespace test
