// The work-group interface on a CPU: one thread runs a whole group, and a phase is a loop over its
// items. docs/design.md describes the interface.
#pragma once

#include <weft/core/config.hpp>

namespace weft::detail {

inline constexpr int largest_group = 1024;

template <int SubGroupSize>
class cpu_group {
 public:
  static constexpr int sub_group_size = SubGroupSize;

  /// A value that each item keeps from one phase to the next.
  template <class T>
  struct per_item {
    T values[largest_group];

    WEFT_INLINE T& operator[](int item) { return values[item]; }
    WEFT_INLINE const T& operator[](int item) const { return values[item]; }
  };

  cpu_group(std::uint32_t id, int size, std::byte* local) : id_(id), size_(size), local_(local) {}

  WEFT_INLINE std::uint32_t id() const { return id_; }
  WEFT_INLINE int size() const { return size_; }
  WEFT_INLINE std::byte* local_memory() const { return local_; }
  WEFT_INLINE void barrier() const {}

  template <class Phase>
  WEFT_INLINE void each_item(const Phase& phase) const {
    for (int item = 0; item < size_; ++item) phase(item);
  }

  /// Each item receives the value of the item `source(item)` of its own sub-group.
  template <class T, class Source>
  WEFT_INLINE void shuffle(const per_item<T>& values, per_item<T>& received, const Source& source) const {
    for (int item = 0; item < size_; ++item) {
      received[item] = values[item - item % SubGroupSize + source(item) % SubGroupSize];
    }
  }

 private:
  std::uint32_t id_;
  int size_;
  std::byte* local_;
};

}  // namespace weft::detail
