#pragma once

#include <weft/backend/gpu/arguments.hpp>
#include <weft/backend/invoke.hpp>
#include <weft/plan/gpu_plan.hpp>

namespace weft::detail {

/// A box of indices with fewer than 2^31 positions. Axes are innermost first.
struct launch_box {
  index_t origin[max_rank];
  divider axes[max_rank];
  std::uint32_t count;
};

/// Cuts a launch into boxes, so that no size is limited by the grid.
void for_each_box(index_list extents, void (*visit)(const void* context, const launch_box& box),
                  const void* context);

template <int N, class Body>
struct launch_items {
  Body body;
  launch_box box;

  template <class Group>
  WEFT_INLINE void operator()(const Group& group) const {
    group.each_item([&](int item) {
      std::uint32_t position = group.id() * group_items + static_cast<std::uint32_t>(item);
      if (position >= box.count) return;
      shape_t<N> index;
      WEFT_UNROLL
      for (int axis = 0; axis < N; ++axis) {
        const std::uint32_t outer = axis + 1 < N ? box.axes[axis].quotient(position) : 0;
        index[N - 1 - axis] = box.origin[axis] + (position - outer * box.axes[axis].divisor);
        position = outer;
      }
      detail::invoke(body, index, std::make_index_sequence<std::size_t{N}>{});
    });
  }
};

template <class Launcher, int N, class Body>
void launch_one_box(const void* context, const launch_box& box) {
  const auto& [name, body] = *static_cast<const std::pair<const char*, const Body&>*>(context);
  start_kernel<Launcher>(name, launch_items<N, Body>{body, box},
                         {static_cast<std::uint32_t>(ceil_div(box.count, group_items)), 0});
}

}  // namespace weft::detail
