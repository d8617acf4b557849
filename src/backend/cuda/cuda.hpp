// What the files of the CUDA driver share.
#pragma once

#include <cuda_runtime_api.h>

#include <weft/backend/driver.hpp>

namespace weft::detail::driver {

/// Throws device_error, naming `operation`, unless the call succeeded.
void check(cudaError_t status, const char* operation);

/// The device that was current at weft's first use of one. All threads then use it.
int ordinal();

inline cudaStream_t stream() { return static_cast<cudaStream_t>(current_stream()); }

/// A stream whose next work follows all that is queued on weft's streams, or null if CUDA has shut down.
cudaStream_t stream_after_all() noexcept;

/// Host memory that kernels reach by the same address. It is never freed.
void* allocate_mapped(std::size_t bytes);

/// Throws the fault that a kernel's bounds check has left, if there is one.
void report_bounds_fault();

}  // namespace weft::detail::driver
