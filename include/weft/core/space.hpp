#pragma once

namespace weft {

/// Ordinary memory. Statements on it run at once, on the CPU.
struct host {
  static constexpr bool host_accessible = true;
};

/// The memory of the build's back end. In a CPU build it is ordinary memory under a type of its own.
struct device {
  static constexpr bool host_accessible = false;
};

}  // namespace weft
