#pragma once

#include <weft/backend/driver.hpp>

namespace weft {

/// Waits for the calling thread's device work, and throws any error that it has met.
inline void synchronize() { detail::driver::wait(); }

/// The value of WEFT_BACKEND in this build.
inline const char* backend_name() { return detail::driver::name(); }

/// False in a GPU build that finds no GPU.
bool device_available();

/// Throws device_error, with the cause, if no device is available.
inline device_info describe_device() { return detail::driver::properties(); }

/// The width of the widest vectors that the library was compiled for.
int simd_bytes();

/// The most threads that the calling thread's host statements use. It is OpenMP's setting.
int thread_count();
void set_thread_count(int count);

}  // namespace weft
