#include <weft/backend/storage.hpp>

#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <utility>

#include <weft/backend/driver.hpp>
#include <weft/core/error.hpp>

namespace weft::detail {
namespace {

// Trivially destructible, so that arrays may be freed from static destructors.
struct usage_counters {
  std::atomic<std::size_t> allocations, bytes_in_use, peak_bytes;
};
constinit usage_counters counters[2];

usage_counters& counters_of(memory_kind kind) { return counters[static_cast<int>(kind)]; }

void count_allocation(memory_kind kind, std::size_t bytes) {
  usage_counters& usage = counters_of(kind);
  ++usage.allocations;
  const std::size_t in_use = usage.bytes_in_use += bytes;
  std::size_t peak = usage.peak_bytes;
  while (peak < in_use && !usage.peak_bytes.compare_exchange_weak(peak, in_use)) {
  }
}

}  // namespace

struct storage::block {
  std::atomic<std::size_t> owners;
  void* data;
  std::size_t bytes;
  memory_kind kind;
  bool is_scratch;
};

storage::storage(memory_kind kind, std::size_t bytes, bool is_scratch) {
  if (bytes == 0) return;
  auto made = std::make_unique<block>(1, nullptr, bytes, kind, is_scratch);
  made->data = kind == memory_kind::host ? allocate_host(bytes) : driver::allocate(bytes);
  if (made->data == nullptr) {
    throw out_of_memory("allocate: no room for " + std::to_string(bytes) + " bytes on the " +
                        (kind == memory_kind::host ? "host" : "device") + ", where weft holds " +
                        std::to_string(counters_of(kind).bytes_in_use));
  }
  count_allocation(kind, bytes);
  block_ = made.release();
}

storage::storage(const storage& other) noexcept : block_(other.block_) {
  if (block_ != nullptr) block_->owners.fetch_add(1, std::memory_order_relaxed);
}

storage& storage::operator=(const storage& other) noexcept { return *this = storage(other); }

storage& storage::operator=(storage&& other) noexcept {
  storage taken(std::move(other));
  std::swap(block_, taken.block_);
  return *this;
}

void* storage::data() const noexcept { return block_ != nullptr ? block_->data : nullptr; }

void storage::release() noexcept {
  if (block_->owners.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  counters_of(block_->kind).bytes_in_use -= block_->bytes;
  if (block_->kind == memory_kind::host) {
    std::free(block_->data);
  } else {
    driver::release(block_->data, block_->is_scratch);
  }
  delete block_;
}

storage upload(memory_kind kind, const void* source, std::size_t bytes) {
  storage copy = storage::scratch(kind, bytes);
  if (kind == memory_kind::host) {
    std::memcpy(copy.data(), source, bytes);
  } else {
    driver::copy_to_device(copy.data(), source, bytes);
  }
  return copy;
}

memory_usage usage_of(memory_kind kind) {
  const usage_counters& usage = counters_of(kind);
  return {usage.allocations, usage.bytes_in_use, usage.peak_bytes};
}

void reset_peak(memory_kind kind) { counters_of(kind).peak_bytes = counters_of(kind).bytes_in_use.load(); }

void* allocate_host(std::size_t bytes) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t page = 4096;
  constexpr std::size_t large = std::size_t{4} << 20;
  // Linux may promise more memory than exists, and then kill the program that touches it.
  if (bytes >= large && bytes > host_memory_bytes()) return nullptr;
  void* data = nullptr;
  if (posix_memalign(&data, bytes >= large ? page : cache_line, bytes) != 0) return nullptr;
  if (bytes >= large) madvise(data, bytes, MADV_HUGEPAGE);
  return data;
}

std::size_t host_memory_bytes() {
  struct sysinfo machine{};
  sysinfo(&machine);
  return (machine.totalram + machine.totalswap) * machine.mem_unit;
}

}  // namespace weft::detail
