// Starts a kernel on any GPU. A launcher supplies `memory`, `argument_limit`, `resident_groups<Kernel>()` and
// `launch(name, kernel, range)`, which calls `kernel(group)` for each group of the range.
#pragma once

#include <type_traits>

#include <weft/backend/storage.hpp>
#include <weft/plan/strategy.hpp>

// Tests lower this, to take the path through memory that devices with little room need.
#if !defined(WEFT_ARGUMENT_LIMIT)
#define WEFT_ARGUMENT_LIMIT SIZE_MAX
#endif

namespace weft::detail {

struct group_range {
  std::uint32_t groups;
  std::uint32_t local_bytes;
};

template <class Kernel>
struct kernel_in_memory {
  const Kernel* kernel;

  template <class Group>
  WEFT_INLINE void operator()(const Group& group) const {
    (*kernel)(group);
  }
};

template <class Launcher, class Kernel>
inline constexpr bool fits_arguments =
    sizeof(Kernel) <= Launcher::argument_limit && sizeof(Kernel) <= WEFT_ARGUMENT_LIMIT;

template <class Launcher, class Kernel>
int resident_groups() {
  return Launcher::template resident_groups<
      std::conditional_t<fits_arguments<Launcher, Kernel>, Kernel, kernel_in_memory<Kernel>>>();
}

template <class Launcher, class Kernel>
void start_kernel(const char* name, const Kernel& kernel, const group_range& range) {
  if constexpr (fits_arguments<Launcher, Kernel>) {
    Launcher::launch(name, kernel, range);
  } else {
    note(strategy::arguments_in_memory);
    const storage copy = upload(Launcher::memory, &kernel, sizeof(Kernel));
    Launcher::launch(name, kernel_in_memory<Kernel>{static_cast<const Kernel*>(copy.data())}, range);
  }
}

}  // namespace weft::detail
