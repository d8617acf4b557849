#include <algorithm>
#include <bit>
#include <tuple>

#include <weft/plan/gpu_plan.hpp>

#include "axes.hpp"
#include "cells.hpp"

namespace weft::detail {
namespace {

constexpr index_t coalesced_items = 32;  // Neighbouring items that should touch neighbouring elements.
constexpr index_t sector_bytes = 32;
constexpr index_t local_memory_bytes = 48 << 10;
constexpr index_t small_statement = 64 << 10;  // Cells. With fewer, more items beat fuller ones.

// Whether two leaves are one array, shifted by a place or two along `axis`.
bool is_stencil_axis(const statement& work, int axis) {
  for (const operand* a = work.operands + 1; a != work.operands + work.count; ++a) {
    const index_t shift = a->strides[axis] * a->size;
    for (const operand* b = a + 1; shift != 0 && b != work.operands + work.count; ++b) {
      const index_t apart = std::abs(a->address - b->address);
      if (b->strides[axis] == a->strides[axis] && (apart == shift || apart == 2 * shift)) return true;
    }
  }
  return false;
}

// Steps go where they let an item reuse what it has fetched: a broadcast value, or a whole sector.
int choose_step_axis(const statement& work, int steps) {
  int best = -1;
  index_t best_gain = 0;
  for (int axis = 1; axis < work.rank; ++axis) {
    index_t gain = 0;
    for (const operand* leaf = work.operands + 1; leaf != work.operands + work.count; ++leaf) {
      if (leaf->is_counter || leaf->strides[0] == 0) continue;
      const index_t jump = std::abs(leaf->strides[axis]) * leaf->size;
      if (jump == 0) gain += leaf->size;
      if (jump > 0 && jump < sector_bytes && axis == fastest_axis(work, *leaf, 1U))
        gain += 2 * index_t{leaf->size};
    }
    if (gain > best_gain) std::tie(best, best_gain) = std::pair(axis, gain);
  }
  if (best < 0) best = find_axis(work, [&](int axis) { return work.extents[axis] >= steps; }, 1);
  return best >= 0 ? best : work.rank > 1 && work.extents[0] < coalesced_items * steps ? 1 : 0;
}

void plan_cells(statement& work, const gpu_assignment_traits& traits, gpu_assignment_plan& plan,
                gpu_operand<std::int32_t>* operands) {
  const bool packed = traits.lanes > 1 && cell_grid::packs(work, work.output(), 0, traits.lanes) &&
                      cell_grid::leaves_pack(work, work.count - 1, 0, traits.lanes);
  const index_t* x = planner_thresholds().x;
  plan.kind = packed ? strategy::packed : strategy::strided;
  cell_shape shape;
  shape.lanes = packed ? traits.lanes : 1;
  shape.lane_axis = packed ? 0 : -1;
  const index_t most_steps = x[4] ? x[4] : packed ? traits.packed_steps : traits.strided_steps;
  const bool fills_device =
      work.size() >= small_statement * shape.lanes || planner_thresholds().cells_per_item == 1;
  shape.steps = fills_device ? static_cast<int>(most_steps) : 1;

  // The items of a group, and the groups that run together, then share a stencil's neighbours in cache.
  if (fills_device && work.extents[0] * work.output().size >= 8 * sector_bytes && x[5] == 0) {
    const int stencil = find_axis(work, [&](int axis) { return is_stencil_axis(work, axis); }, 1);
    if (stencil > 1) work.move_axis(stencil, 1);
  }
  if (x[5] == 2) {
    work.move_axis(2, 1);
    work.move_axis(3, 2);
  }
  shape.step_axis = x[6] ? static_cast<int>(x[6] - 1) : choose_step_axis(work, shape.steps);
  index_t inner_cells = ceil_div(work.extents[0], shape.lanes);
  for (int axis = 1; axis < shape.step_axis; ++axis) inner_cells *= work.extents[axis];
  shape.steps_are_neighbours = shape.step_axis > 0 && inner_cells >= coalesced_items && x[7] == 0;
  const index_t extent = work.extents[shape.step_axis];
  if (shape.step_axis > 0) shape.steps = static_cast<int>(ceil_div(extent, ceil_div(extent, shape.steps)));

  const cell_grid grid(work, shape);
  plan.cells = grid.walk_over(0, std::max(work.rank, 1), plan.axes);
  plan.groups = static_cast<std::uint32_t>(ceil_div(plan.cells.count, group_items));
  plan.local_bytes = 0;
  for (int which = 0; which < work.count; ++which)
    operands[which] = grid.place<std::int32_t>(work.operands[which]);
}

// The axes on the two sides of a tile, fastest first. Short axes are run together.
struct tile_sides {
  int written[max_rank] = {0};
  int read[max_rank] = {};
  int written_rank = 1;
  int read_rank = 1;
  index_t written_count, read_count;

  tile_sides(const statement& work, const operand& leaf) {
    constexpr index_t enough = 512;
    read[0] = fastest_axis(work, leaf);
    written_count = work.extents[0];
    read_count = work.extents[read[0]];
    for (unsigned in_written = 1, in_read = 1U << read[0];;) {
      const int next_read = fastest_axis(work, leaf, in_read);
      const bool can_read = read_count < enough && next_read >= 0 && (in_written >> next_read & 1U) == 0;
      const bool can_write =
          written_count < enough && written_rank < work.rank && (in_read >> written_rank & 1U) == 0;
      if (can_write && (!can_read || written_count <= read_count)) {
        in_written |= 1U << written_rank;
        written_count *= work.extents[written_rank];
        written[written_rank] = written_rank;
        ++written_rank;
      } else if (can_read) {
        in_read |= 1U << next_read;
        read_count *= work.extents[next_read];
        read[read_rank++] = next_read;
      } else {
        break;
      }
    }
  }

  // The written axes are first already.
  void bring_to_front(statement& work) {
    for (int place = 0; place < read_rank; ++place) {
      work.move_axis(read[place], written_rank + place);
      for (int later = place + 1; later < read_rank; ++later)
        read[later] += read[later] < read[place] ? 1 : 0;
    }
  }
};

// Of the tiles with 2^bits elements, the one that wastes least; among equals, the squarest.
int choose_read_bits(const tile_sides& sides, int bits) {
  constexpr int group_bits = std::bit_width(unsigned{group_items}) - 1;
  int best = bits / 2;
  double least = 1e300;
  for (int read = std::max(bits - group_bits, 3); read <= std::min(bits - 3, group_bits); ++read) {
    const index_t covered = round_up(sides.read_count, index_t{1} << read) *
                            round_up(sides.written_count, index_t{1} << (bits - read));
    const double cost = static_cast<double>(covered) * (1 + 0.05 * std::abs(2 * read + 0.5 - bits));
    if (cost < least) std::tie(best, least) = std::pair(read, cost);
  }
  return best;
}

bool plan_tiles(statement& work, const gpu_assignment_traits& traits, gpu_assignment_plan& plan,
                gpu_tile_plan& tiles, gpu_operand<std::int32_t>* operands) {
  const operand* const lead = transposed_leaf(work, work.count - 1);
  if (lead == nullptr) return false;
  tile_sides sides(work, *lead);
  if (sides.written_count < 12 || sides.read_count <= traits.strided_steps) return false;

  const int bits =
      static_cast<int>(std::bit_width(static_cast<unsigned>(group_items * traits.tile_steps))) - 1;
  tiles.read_bits =
      planner_thresholds().x[8] ? static_cast<int>(planner_thresholds().x[8]) : choose_read_bits(sides, bits);
  tiles.written_bits = bits - tiles.read_bits;
  const index_t written = index_t{1} << tiles.written_bits;
  const index_t read = index_t{1} << tiles.read_bits;
  tiles.pitch = static_cast<int>(read + 1);
  const auto tile_bytes = [&](const operand& leaf) {
    return round_up(written * tiles.pitch * leaf.size, 16);
  };
  index_t local_bytes = work.count * (written + read) * index_t{sizeof(std::int32_t)};
  if (local_bytes + tile_bytes(*lead) > local_memory_bytes) return false;

  sides.bring_to_front(work);
  const int inside = sides.written_rank + sides.read_rank;
  const cell_grid grid(work, {});
  tiles.written = grid.walk_over(0, sides.written_rank, plan.axes);
  tiles.read = grid.walk_over(sides.written_rank, inside, plan.axes);
  plan.cells = grid.walk_over(inside, work.rank, plan.axes);
  tiles.written_tiles = divider::by(ceil_div(sides.written_count, written));
  tiles.read_tiles = divider::by(ceil_div(sides.read_count, read));

  for (int which = 0; which < work.count; ++which) {
    const operand& leaf = work.operands[which];
    gpu_operand<std::int32_t>& placed = operands[which] = grid.place<std::int32_t>(leaf);
    if (which == 0 || !is_transposed(work, leaf) || fastest_axis(work, leaf) != sides.written_rank) continue;
    const operand* const twin = std::find(work.operands + 1, work.operands + which, leaf);
    if (twin != &leaf) {
      placed.tile = operands[twin - work.operands].tile;
    } else if (local_bytes + tile_bytes(leaf) <= local_memory_bytes) {
      placed.tile = static_cast<std::int32_t>(local_bytes);
      placed.loads_tile = true;
      local_bytes += tile_bytes(leaf);
    }
  }
  plan.kind = strategy::tiled;
  plan.groups = tiles.written_tiles.divisor * tiles.read_tiles.divisor * plan.cells.count;
  plan.local_bytes = static_cast<std::uint32_t>(local_bytes);
  return true;
}

}  // namespace

void plan_gpu_assignment(statement& work, const gpu_assignment_traits& traits, gpu_assignment_plan& plan,
                         gpu_tile_plan& tiles, gpu_operand<std::int32_t>* operands) {
  if (!plan_tiles(work, traits, plan, tiles, operands)) plan_cells(work, traits, plan, operands);
  note(plan.kind);
}

}  // namespace weft::detail
