// Devices, memory and copies.
#include <map>
#include <mutex>

#include <weft/algorithm/operands.hpp>
#include <weft/runtime/device.hpp>

#include "arrays.hpp"

using namespace weft;
using namespace weft::detail;

namespace {

struct allocations {
  std::mutex mutex;
  std::map<void*, storage> by_address;
};

// Never destroyed, so that memory can be freed while the program ends.
allocations& all_allocations() {
  static allocations& all = *new allocations;
  return all;
}

transfer_side side_for(const any_view& given) {
  const index_list extents = c::extents_of(given);
  return {c::engine_for(is_device_memory(given.memory)), extents,
          make_operand(given.data, dtype_bytes(given.type), extents, given.strides.data())};
}

}  // namespace

const char* weft_last_error() { return last_error(); }

const char* weft_backend() { return backend_name(); }

int weft_device_count() {
  int count = 0;
  return catch_errors([&] { count = device_count(); }) == WEFT_OK ? count : 0;
}

int weft_set_device(int number) {
  return catch_errors([&] { set_device(number); });
}

int weft_synchronize() {
  return catch_errors([] { synchronize("weft_synchronize"); });
}

int weft_allocate(void** address, size_t bytes, int space) {
  return catch_errors([&] {
    if (address == nullptr) throw weft::error("weft_allocate: `address` is null");
    *address = nullptr;
    if (space < WEFT_HOST || space > WEFT_MANAGED)
      throw weft::error("weft_allocate: there is no space " + std::to_string(space));
    // An empty array needs an address too.
    const storage memory(static_cast<memory_kind>(space), bytes > 0 ? bytes : 1);
    const std::lock_guard lock(all_allocations().mutex);
    *address = all_allocations().by_address.emplace(memory.data(), memory).first->first;
  });
}

int weft_free(void* address) {
  return catch_errors([&] {
    if (address == nullptr) return;
    std::unique_lock lock(all_allocations().mutex);
    const auto freed = all_allocations().by_address.extract(address);
    lock.unlock();
    if (freed.empty())
      throw weft::error("weft_free: the address is not from weft_allocate, or is freed already");
  });
}

int weft_copy(const weft_array* to, const weft_array* from) {
  return catch_errors([&] {
    const any_view target = c::checked_view("weft_copy", "to", to),
                   source = c::checked_view("weft_copy", "from", from);
    c::require_type("weft_copy", "to", target, source.type);
    require_same_shape("weft_copy", "target", c::extents_of(target), c::extents_of(source));
    transfer(side_for(target), side_for(source), "weft_copy", transfer_mode::blocking);
  });
}
