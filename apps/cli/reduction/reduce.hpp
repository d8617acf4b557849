// Reductions whose operation, element type, rank and axes are all chosen at run time.
#pragma once

#include <optional>
#include <vector>

#include <weft/weft.hpp>

#include "operation.hpp"
#include "widened.hpp"

namespace weft::dynamic {

struct reduction {
  operation op = operation::sum;
  /// Negative axes count from the end. Without a list, all axes are reduced.
  std::optional<std::vector<index_t>> axes;
  bool keepdims = false;
};

/// Loads the file onto the device and reduces it there. The result has NumPy's shape and type.
any_array reduce_file(const npy_reader& file, const reduction& request);

}  // namespace weft::dynamic
