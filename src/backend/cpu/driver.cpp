// The device of a CPU build: ordinary memory, and work that is done when its call returns.
#include <weft/backend/driver.hpp>

#include <omp.h>

#include <cstdlib>
#include <cstring>
#include <fstream>

#include <weft/backend/storage.hpp>
#include <weft/core/bounds.hpp>

namespace weft::detail {
namespace {

std::string processor_name() {
  std::ifstream description("/proc/cpuinfo");
  for (std::string line; std::getline(description, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

}  // namespace

bounds_record* device_bounds_record() { return nullptr; }

namespace driver {

const char* name() { return "cpu"; }

const device_info& properties() {
  static const device_info info{processor_name(), false, host_memory_bytes(), omp_get_num_procs()};
  return info;
}

stream_handle current_stream() { return nullptr; }
void wait() {}
void* allocate(std::size_t bytes) { return allocate_host(bytes); }
void release(void* data, bool /*is_scratch*/) noexcept { std::free(data); }
void copy_to_device(void* target, const void* source, std::size_t bytes) {
  std::memcpy(target, source, bytes);
}
void copy_to_host(void* target, const void* source, std::size_t bytes) { std::memcpy(target, source, bytes); }

void* result_slot() {
  alignas(64) thread_local std::byte slot[result_bytes];
  return slot;
}

}  // namespace driver
}  // namespace weft::detail
