#pragma once

#include <weft/backend/cuda/group.hpp>
#include <weft/backend/driver.hpp>
#include <weft/backend/gpu/arguments.hpp>
#include <weft/plan/gpu_plan.hpp>

namespace weft::detail {

/// Queues `entry` with its one argument on the current stream, and throws if CUDA refuses it.
void cuda_launch(const char* name, const void* entry, const void* argument, const group_range& range);

#if defined(__CUDACC__)
template <class Kernel>
__global__ void __launch_bounds__(group_items) run_groups(const __grid_constant__ Kernel kernel) {
  extern __shared__ __align__(16) std::byte local_memory[];
  kernel(cuda_group(blockIdx.x, group_items, static_cast<int>(threadIdx.x), local_memory));
}
#endif

struct cuda_launcher {
  static constexpr memory_kind memory = memory_kind::device;
  /// What every CUDA device takes.
  static constexpr std::size_t argument_limit = 4096;

  static int compute_units() { return driver::properties().compute_units; }

  template <class Kernel>
  static void launch([[maybe_unused]] const char* name, [[maybe_unused]] const Kernel& kernel,
                     [[maybe_unused]] const group_range& range) {
#if defined(__CUDACC__)
    cuda_launch(name, reinterpret_cast<const void*>(run_groups<Kernel>), &kernel, range);
#else
    static_assert(never<Kernel>, "weft: this file has device code, so list it in weft_target_sources()");
#endif
  }
};

}  // namespace weft::detail
