#include <weft/runtime/device.hpp>

#include <omp.h>

#include <weft/core/error.hpp>

namespace weft {

bool device_available() {
  try {
    detail::driver::properties();
    return true;
  } catch (const device_error&) {
    return false;
  }
}

int simd_bytes() {
#if defined(__AVX512F__)
  return 64;
#elif defined(__AVX__)
  return 32;
#else
  return 16;
#endif
}

int thread_count() { return omp_get_max_threads(); }

void set_thread_count(int count) {
  if (count < 1) throw error("set_thread_count: " + std::to_string(count) + " is not a positive count");
  omp_set_num_threads(count);
}

}  // namespace weft
