#include <weft/backend/gpu/pass.hpp>

#include <algorithm>

namespace weft::inline WEFT_ABI::detail {

std::uint32_t plan_pass_rounds(std::uint32_t groups) {
  return static_cast<std::uint32_t>(ceil_div(groups, planner_thresholds().pass_groups));
}

index_t most_pass_partials(statement& work) {
  index_t most = 0;
  const auto count = [](const void* total, statement& piece) {
    // Every cell has an element, but for the eighth that may pad its row.
    **static_cast<index_t* const*>(total) +=
        std::min(planner_thresholds().pass_groups, ceil_div(2 * piece.size(), group_items));
  };
  index_t* const total = &most;
  for_each_piece(work, planner_thresholds().piece_limit, true, count, static_cast<const void*>(&total));
  return most;
}

}  // namespace weft::inline WEFT_ABI::detail
