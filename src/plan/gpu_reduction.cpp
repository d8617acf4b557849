#include <algorithm>
#include <bit>

#include <weft/plan/gpu_plan.hpp>

#include "axes.hpp"
#include "cells.hpp"

namespace weft::detail {
namespace {

constexpr int group_bits = std::bit_width(unsigned{group_items}) - 1;
constexpr int coalesced_bits = 5;
constexpr index_t resident_groups = 8;  // For each compute unit.
constexpr index_t scratch_bytes = 8'000'000;

int bits_to_cover(index_t count) {
  return std::min(
      static_cast<int>(std::bit_width(static_cast<std::uint64_t>(std::max<index_t>(count, 1) - 1))),
      group_bits);
}

// Moves the kept axes to the front, and returns their number.
int kept_axes_first(reduction& work) {
  int kept = 0;
  for (int axis = 0; axis < work.rank; ++axis) {
    if (!work.reduces(axis)) work.move_axis(axis, kept++);
  }
  return kept;
}

// Steps run along the first reduced axis that has room for them, or else the longest.
int choose_step_axis(const reduction& work, int first, index_t first_needs, int steps) {
  if (first >= work.rank) return -1;
  const auto has_room = [&](int axis) { return work.extents[axis] >= (axis == first ? first_needs : steps); };
  const int roomy = find_axis(work, has_room, first);
  return roomy >= 0 ? roomy
                    : static_cast<int>(std::max_element(work.extents + first, work.extents + work.rank) -
                                       work.extents);
}

index_t bytes_read(const reduction& work) {
  index_t bytes = 0;
  for (int which = 1; which <= work.leaf_count(); ++which) {
    if (!work.operands[which].is_counter) bytes = std::max<index_t>(bytes, work.operands[which].size);
  }
  return work.size() * bytes;
}

}  // namespace

void plan_gpu_reduction(reduction& work, const gpu_reduction_traits& traits, int compute_units,
                        gpu_reduction_plan& plan, gpu_operand<index_t>* operands) {
  const index_t* x = planner_thresholds().x;
  const bool inner_is_reduced = work.reduces(0);
  const bool inner_is_short = work.extents[0] <= traits.outer_steps;
  const int kept = kept_axes_first(work);
  plan.lanes_are_outputs = kept > 0 && (!inner_is_reduced || inner_is_short);
  note(kept == 0           ? strategy::reduce_all
       : !inner_is_reduced ? strategy::reduce_outer
       : inner_is_short    ? strategy::reduce_short_inner
                           : strategy::reduce_long_inner);

  cell_shape shape;
  shape.lanes = plan.lanes_are_outputs ? traits.outer_lanes : traits.inner_lanes;
  shape.steps = plan.lanes_are_outputs ? traits.outer_steps : traits.inner_steps;
  if (x[9]) shape.steps = static_cast<int>(x[9]);
  shape.lane_axis = plan.lanes_are_outputs ? 0 : kept < work.rank ? kept : -1;
  shape.lanes_are_neighbours =
      shape.lane_axis >= 0 && cell_grid::leaves_pack(work, work.leaf_count(), shape.lane_axis, shape.lanes);
  const index_t first_needs = !plan.lanes_are_outputs ? (index_t{shape.lanes} * shape.steps << coalesced_bits)
                              : inner_is_reduced      ? 1
                                                      : shape.steps;
  shape.step_axis = choose_step_axis(work, kept, first_needs, shape.steps);
  shape.steps_are_neighbours = x[10] != 0;

  const cell_grid grid(work, shape);
  plan.kept = grid.walk_over(0, kept, plan.axes);
  plan.reduced = grid.walk_over(kept, work.rank, plan.axes);
  plan.terms = work.terms;
  for (int which = 0; which < work.count; ++which)
    operands[which] = grid.place<index_t>(work.operands[which]);

  // A team is as small as coalescing allows while the device stays full, since combining has a cost.
  const index_t outputs = plan.kept.count;
  const index_t cells = plan.reduced.count;
  const index_t least_cells = x[11] ? x[11] : planner_thresholds().cells_per_item;
  const index_t full_device = compute_units * resident_groups;
  int bits = bits_to_cover(cells);
  if (inner_is_reduced) {
    const int least_bits = plan.lanes_are_outputs ? 0 : coalesced_bits;
    while (bits > least_bits && (cells >> bits) < least_cells &&
           (outputs << bits) > 2 * full_device * group_items)
      --bits;
    if (x[12]) bits = static_cast<int>(x[12] - 1);
    plan.teams = {bits, 0};
  } else {
    bits = std::min(bits_to_cover(cells / least_cells),
                    group_bits - std::min(bits_to_cover(outputs), coalesced_bits));
    if (x[12]) bits = static_cast<int>(x[12] - 1);
    plan.teams = {bits, group_bits - bits};
  }
  plan.groups_per_split = divider::by(plan.teams.groups_for(outputs));

  const index_t split_bytes = outputs * (plan.lanes_are_outputs ? shape.lanes : 1) * traits.state_size;
  const index_t splits =
      std::min({(x[13] ? x[13] : 4) * full_device / plan.groups_per_split.divisor,
                (cells >> bits) / least_cells, std::max(scratch_bytes, bytes_read(work) / 40) / split_bytes});
  plan.cells_per_split =
      static_cast<std::uint32_t>(round_up(ceil_div(cells, std::max<index_t>(splits, 1)), plan.teams.size()));
  plan.splits = static_cast<std::uint32_t>(ceil_div(cells, plan.cells_per_split));
  if (plan.splits > 1) note(strategy::reduce_split);
}

team_layout plan_gpu_combination(index_t outputs, index_t splits) {
  const int bits = std::min(bits_to_cover(splits / 4), group_bits - std::min(bits_to_cover(outputs), 2));
  return {bits, group_bits - bits};
}

}  // namespace weft::detail
