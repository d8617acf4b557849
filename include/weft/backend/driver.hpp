// The part of a back end that is not a template. One folder of src/backend implements it.
#pragma once

#include <string>

#include <weft/core/config.hpp>

namespace weft {

struct device_info {
  std::string name;
  bool is_gpu = false;
  std::size_t memory_bytes = 0;
  int compute_units = 0;
};

namespace detail::driver {

/// A queue of device work: a cudaStream_t, or null on the CPU.
using stream_handle = void*;

const char* name();

/// Throws device_error, as everything below does, if there is no usable device.
const device_info& properties();

/// The calling thread's stream.
stream_handle current_stream();

/// Waits for the current stream, and throws what its kernels have reported.
void wait();

/// Memory for work queued on the current stream from now on. Null if the device has no room.
void* allocate(std::size_t bytes);

/// Reuse waits for the work queued so far: on every stream, or for scratch only on the current one.
void release(void* data, bool is_scratch) noexcept;

/// Returns once the source may be changed.
void copy_to_device(void* target, const void* source, std::size_t bytes);

/// Waits for the current stream.
void copy_to_host(void* target, const void* source, std::size_t bytes);

/// A place for the calling thread's scalar results, which kernels write and the host reads after `wait`.
inline constexpr std::size_t result_bytes = 256;
void* result_slot();

}  // namespace detail::driver
}  // namespace weft
