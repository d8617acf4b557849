#pragma once

#include <weft/backend/cuda/group.hpp>
#include <weft/backend/driver.hpp>
#include <weft/backend/gpu/arguments.hpp>
#include <weft/plan/gpu_plan.hpp>

namespace weft::detail {

/// Queues `entry` with its one argument on the current stream, and throws if CUDA refuses it.
void cuda_launch(const char* name, const void* entry, const void* argument, const group_range& range);

int cuda_resident_groups(const void* entry);

/// A kernel may say how many of its groups a compute unit should hold. Given that, the assembler spends
/// the registers on loading early; otherwise it saves them, and loads wait for each other.
template <class Kernel>
inline constexpr int groups_per_unit = 0;
template <class Kernel>
  requires(Kernel::groups_per_unit > 0)
inline constexpr int groups_per_unit<Kernel> = Kernel::groups_per_unit;

#if defined(__CUDACC__)
template <class Kernel>
__global__ void __launch_bounds__(group_items, groups_per_unit<Kernel>)
    run_groups(const __grid_constant__ Kernel kernel) {
  extern __shared__ __align__(16) std::byte local_memory[];
  kernel(cuda_group(blockIdx.x, group_items, static_cast<int>(threadIdx.x), local_memory));
}
#endif

struct cuda_launcher {
  static constexpr memory_kind memory = memory_kind::device;
  /// What every CUDA device takes.
  static constexpr std::size_t argument_limit = 4096;

  /// The groups of this kernel that the device runs at once.
  template <class Kernel>
  static int resident_groups() {
    static const int groups = cuda_resident_groups(entry<Kernel>());
    return groups;
  }

  template <class Kernel>
  static void launch(const char* name, const Kernel& kernel, const group_range& range) {
    cuda_launch(name, entry<Kernel>(), &kernel, range);
  }

  template <class Kernel>
  static const void* entry() {
#if defined(__CUDACC__)
    return reinterpret_cast<const void*>(run_groups<Kernel>);
#else
    static_assert(never<Kernel>, "weft: this file has device code, so list it in weft_target_sources()");
    return nullptr;
#endif
  }
};

}  // namespace weft::detail
