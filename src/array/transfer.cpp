// Copies of elements, within a space and between spaces.
#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>

#include <weft/array/execute.hpp>
#include <weft/backend/driver.hpp>
#include <weft/core/error.hpp>

namespace weft::detail {
namespace {

// Dense strides, with the axes in the order that they have in `like`.
operand packed_like(const statement& work, const operand& like, index_t& count) {
  int order[max_rank];
  std::iota(order, order + max_rank, 0);
  std::sort(order, order + max_rank, [&](int a, int b) {
    return std::pair(std::abs(like.strides[a]), a) < std::pair(std::abs(like.strides[b]), b);
  });
  operand packed = like;
  count = 1;
  for (const int axis : order) {
    if (like.strides[axis] == 0) continue;
    packed.strides[axis] = count;
    count *= work.extents[axis];
  }
  return packed;
}

bool same_strides(const operand& a, const operand& b) {
  return std::equal(a.strides, a.strides + max_rank, b.strides);
}

}  // namespace

temporary::temporary(const engine& on, const statement& work, const operand& like) {
  index_t count = 0;
  elements = packed_like(work, like, count);
  memory = storage::scratch(on.memory, static_cast<std::size_t>(count * like.size));
  elements.address = reinterpret_cast<std::intptr_t>(memory.data());
}

void copy_elements(const engine& on, const statement& work, const operand& target, const operand& source) {
  operand operands[] = {target, source};
  statement copy = work;
  copy.operands = operands;
  copy.count = 2;
  const auto alignments =
      static_cast<std::uintptr_t>(target.size | widest_word | target.address | source.address);
  const int word_size = 1 << std::countr_zero(alignments);
  const int words = target.size / word_size;
  if (words == 1) return on.copy_words(copy);

  // An element of several words gets an innermost axis of its own.
  simplify(copy);
  for (operand& side : operands) {
    side.size = word_size;
    for (index_t& stride : side.strides) stride *= words;
  }
  if (copy.rank == max_rank) {
    for (int word = 0; word < words; ++word) {
      operand one_word[] = {operands[0], operands[1]};
      for (operand& side : one_word) side.address = side.address_at(word);
      copy_elements(on, copy, one_word[0], one_word[1]);
    }
    return;
  }
  copy.extents[copy.rank] = words;
  for (operand& side : operands) side.strides[copy.rank] = 1;
  ++copy.rank;
  on.copy_words(copy);
}

void transfer(const transfer_side& target, const transfer_side& source) {
  if (!std::equal(target.extents.entries, target.extents.entries + target.extents.size,
                  source.extents.entries)) {
    throw shape_error("copy: shapes " + describe(target.extents) + " and " + describe(source.extents) +
                      " differ");
  }
  operand operands[] = {target.elements, source.elements};
  statement work("copy", target.extents, operands, 2);
  if (target.on.memory == source.on.memory || !(target.on.is_gpu || source.on.is_gpu)) {
    return execute_copy(source.on, work, source.extents);
  }
  if (work.size() == 0) return;
  require_distinct_elements(work);

  // One dense block crosses. It has the host side's order, since the device is the faster at rearranging.
  const bool to_host = target.on.memory == memory_kind::host;
  index_t count = 0;
  const operand crossing = packed_like(work, to_host ? target.elements : source.elements, count);
  const statement positions = own_positions(work, crossing);
  std::optional<temporary> packed, unpacked;
  if (!same_strides(source.elements, crossing)) {
    copy_elements(source.on, positions, packed.emplace(source.on, work, crossing).elements, source.elements);
  }
  if (!same_strides(target.elements, crossing)) unpacked.emplace(target.on, work, crossing);
  (to_host ? driver::copy_to_host : driver::copy_to_device)(
      (unpacked ? unpacked->elements : target.elements).pointer(),
      (packed ? packed->elements : source.elements).pointer(),
      static_cast<std::size_t>(count * crossing.size));
  if (unpacked) copy_elements(target.on, work, target.elements, unpacked->elements);
}

}  // namespace weft::detail
