#pragma once

#include <weft/core/config.hpp>

namespace weft {

/// What weft has allocated in one space, scratch memory included.
struct memory_usage {
  std::size_t allocations = 0;  ///< Since the program began.
  std::size_t bytes_in_use = 0;
  std::size_t peak_bytes = 0;
};

namespace detail {

enum class memory_kind : std::uint8_t { host, device };

/// Shared ownership of uninitialised memory, aligned to a cache line. Its members are not inline,
/// which keeps statements quick to compile.
class storage {
 public:
  storage() = default;
  /// Throws out_of_memory. Zero bytes allocate nothing.
  storage(memory_kind kind, std::size_t bytes) : storage(kind, bytes, false) {}

  /// Memory that is used, and dropped, on the current stream alone.
  static storage scratch(memory_kind kind, std::size_t bytes) { return {kind, bytes, true}; }

  storage(const storage& other) noexcept;
  storage(storage&& other) noexcept : block_(other.block_) { other.block_ = nullptr; }
  storage& operator=(const storage& other) noexcept;
  storage& operator=(storage&& other) noexcept;
  ~storage() {
    if (block_ != nullptr) release();
  }

  void* data() const noexcept;

 private:
  struct block;

  storage(memory_kind kind, std::size_t bytes, bool is_scratch);
  void release() noexcept;

  block* block_ = nullptr;
};

/// A copy of host bytes in `kind` of memory, in the order of the current stream.
storage upload(memory_kind kind, const void* source, std::size_t bytes);

memory_usage usage_of(memory_kind kind);
void reset_peak(memory_kind kind);

/// Ordinary memory, or null if there is no room. Freed by std::free.
void* allocate_host(std::size_t bytes);
std::size_t host_memory_bytes();

}  // namespace detail
}  // namespace weft
