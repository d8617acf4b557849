// The only code of the program that holds kernels. It is compiled for rank 8 and five element types, one
// source file each, because every further type or rank would cost as much compile time again.
#pragma once

#include <cstddef>
#include <vector>

#include <weft/weft.hpp>

#include "operation.hpp"

namespace weft::dynamic {

/// Row-major host elements whose type and rank are known only at run time.
struct any_array {
  array_info info;
  std::vector<std::byte> elements;
};

/// Reduces over the axes where `kept` has extent 1. The result has rank 8 and the shape `kept`.
/// T is int64_t, uint64_t, float, double or complex<double>, and the last has no logsumexp.
template <class T>
any_array reduce_widened(operation op, span<const T, max_rank, device> input, const shape_t<max_rank>& kept);

}  // namespace weft::dynamic
