#pragma once

#include <weft/backend/cpu/threads.hpp>
#include <weft/backend/invoke.hpp>

namespace weft::detail {

template <int N, class Body>
struct cpu_launch {
  shape_t<N> extents;
  const Body& body;

  /// Runs the body on positions `begin` to `end` in row-major order.
  [[gnu::flatten]] static void run(const void* context, index_t begin, index_t end) {
    const cpu_launch& job = *static_cast<const cpu_launch*>(context);
    // A copy, so that the compiler knows that stores leave the captured spans as they are.
    const Body body = job.body;
    if constexpr (N == 0) {
      invoke_on_host(body, shape_t<0>{}, std::index_sequence<>{});
    } else {
      const shape_t<N> extents = job.extents;
      shape_t<N> index = unravel_index(begin, extents);
      for (index_t left = end - begin; left > 0;) {
        const index_t first = index[N - 1];
        const index_t last = first + left < extents[N - 1] ? first + left : extents[N - 1];
        WEFT_INDEPENDENT
        for (index_t inner = first; inner < last; ++inner) {
          shape_t<N> here = index;
          here[N - 1] = inner;
          invoke_on_host(body, here, std::make_index_sequence<std::size_t{N}>{});
        }
        left -= last - first;
        index[N - 1] = 0;
        for (int axis = N - 2; axis >= 0 && ++index[axis] == extents[axis]; --axis) index[axis] = 0;
      }
    }
  }
};

}  // namespace weft::detail
