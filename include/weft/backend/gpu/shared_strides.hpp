// The leaves of a stencil are shifted views of a few arrays, so that all of one type have the same strides.
// A kernel that knows this works out one offset for each type, and its arguments stay in the constant cache.
#pragma once

#include <weft/backend/gpu/cell.hpp>

namespace weft::detail {

template <class Leaves>
struct shared_strides;

/// The first leaf keeps strides of its own, since in `a += ...` it is the output.
template <class First, class... Rest>
struct shared_strides<type_list<First, Rest...>> {
  static constexpr int leaves = 1 + sizeof...(Rest);

  struct numbering {
    int operand[static_cast<unsigned>(leaves)];
    int count;
  };

  template <class Leaf>
  static constexpr int first_like = [] {
    int leaf = 1;
    return (void)((std::is_same_v<Leaf, Rest> || (++leaf, false)) || ...), leaf;
  }();

  static constexpr numbering numbers = [] {
    const int firsts[] = {0, first_like<Rest>...};
    numbering made{{}, 1};
    for (int leaf = 0; leaf < leaves; ++leaf)
      made.operand[leaf] = firsts[leaf] == leaf ? made.count++ : made.operand[firsts[leaf]];
    return made;
  }();

  /// With the output.
  static constexpr int operand_count = numbers.count;
  template <int Which>
  static constexpr int operand_of = numbers.operand[Which];

  const std::byte* pointers[static_cast<unsigned>(leaves)];

  template <int Which>
  WEFT_INLINE const std::byte* data(const gpu_operand<std::int32_t>* /*operands*/) const {
    return pointers[Which];
  }

  /// Takes the pointers of `all` and fills `shared`. False if leaves of one type differ in their strides.
  bool take(const gpu_operand<std::int32_t>* all, gpu_operand<std::int32_t>* shared) {
    return share_strides(all, numbers.operand, leaves, shared, pointers);
  }
};

}  // namespace weft::detail
