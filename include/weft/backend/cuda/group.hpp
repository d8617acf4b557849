// The work-group interface on CUDA. docs/design.md describes the interface.
#pragma once

#include <weft/core/config.hpp>

namespace weft::detail {

// The members are WEFT_FN so that kernels may be too. On the host they are never called.
class cuda_group {
 public:
  static constexpr int sub_group_size = 32;

  template <class T>
  struct per_item {
    T value;

    WEFT_INLINE T& operator[](int /*item*/) { return value; }
    WEFT_INLINE const T& operator[](int /*item*/) const { return value; }
  };

  WEFT_FN cuda_group(std::uint32_t id, int size, int item, std::byte* local)
      : id_(id), size_(size), item_(item), local_(local) {}

  WEFT_INLINE std::uint32_t id() const { return id_; }
  WEFT_INLINE int size() const { return size_; }
  WEFT_INLINE std::byte* local_memory() const { return local_; }
  WEFT_INLINE void barrier() const { WEFT_ON_DEVICE(__syncthreads();) }

  template <class Phase>
  WEFT_INLINE void each_item(const Phase& phase) const {
    phase(item_);
  }

  template <class T, class Source>
  WEFT_INLINE void shuffle(const per_item<T>& values, per_item<T>& received, const Source& source) const {
    constexpr std::size_t count = (sizeof(T) + 3) / 4;
    std::uint32_t words[count] = {};
    __builtin_memcpy(words, &values.value, sizeof(T));
    [[maybe_unused]] const int from = source(item_);
    WEFT_UNROLL
    for (std::size_t word = 0; word < count; ++word) {
      WEFT_ON_DEVICE(words[word] = __shfl_sync(~0U, words[word], from);)
    }
    __builtin_memcpy(static_cast<void*>(&received.value), words, sizeof(T));
  }

 private:
  std::uint32_t id_;
  int size_;
  int item_;
  std::byte* local_;
};

}  // namespace weft::detail
