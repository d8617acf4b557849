// A space whose statements run the GPU's planner and kernels, on the CPU's work-group interface. It lets
// a machine without a GPU test them.
#pragma once

#include <vector>

#include <weft/backend/cpu/group.hpp>
#include <weft/backend/gpu/backend.hpp>

namespace test {

struct simulated {
  static constexpr bool host_accessible = false;
};

struct simulated_launcher {
  static constexpr weft::detail::memory_kind memory = weft::detail::memory_kind::host;
  static constexpr std::size_t argument_limit = 4096;
  /// Not CUDA's 32, so that between them the two show that no kernel assumes a width.
  static constexpr int sub_group_size = 64;

  template <class Kernel>
  static int resident_groups() {
    return 8;
  }

  template <class Kernel>
  static void launch(const char* /*name*/, const Kernel& kernel, const weft::detail::group_range& range) {
    // Backwards, and with rubbish in local memory, since a kernel may rely on neither.
    for (std::uint32_t group = range.groups; group-- > 0;) {
      std::vector<std::byte> local(range.local_bytes, std::byte{0xa5});
      kernel(weft::detail::cpu_group<sub_group_size>(group, weft::detail::group_items, local.data()));
    }
  }
};

}  // namespace test

template <>
struct weft::detail::backend_of<test::simulated> : gpu_backend<test::simulated_launcher> {};
