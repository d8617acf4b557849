// The cases in which a device workload runs: its base case and the neighbouring ones.
#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include <weft/weft.hpp>

#include "bench/workload.hpp"

namespace weft::bench {

struct variant {
  sizes size = sizes::quick;
  bool odd = false;         ///< Even extents above 2 lose one.
  bool misaligned = false;  ///< Operands start 1, 2 or 3 elements into their storage.
  layout order = layout::row_major;
  bool reversed = false;  ///< The first input runs backwards along its last axis.

  /// The extents for this case, given those for `Base` elements. The first axis is scaled so that
  /// an array of `T` takes as many bytes.
  template <class T, class Base, int N>
  shape_t<N> extents(const shape_t<N>& full, const shape_t<N>& reduced, const shape_t<N>& quick) const {
    shape_t<N> result = size == sizes::full ? full : size == sizes::reduced ? reduced : quick;
    result[0] = result[0] * index_t{sizeof(Base)} / index_t{sizeof(T)};
    for (int axis = 0; axis < N; ++axis) {
      if (odd && result[axis] > 2 && result[axis] % 2 == 0) --result[axis];
    }
    return result;
  }

  /// The extents of the square matrix that most workloads use.
  template <class T>
  shape_t<2> square() const {
    return extents<T, float>(shape(16384, 16384), shape(8192, 8192), shape(1024, 1024));
  }

  /// As many floats, in short rows.
  shape_t<2> narrow(index_t columns) const {
    return shape(square<float>()[0] * square<float>()[1] / columns, columns);
  }
};

using device_workload = measurement (*)(const variant&);

struct other_type {
  const char* label;
  device_workload run;
};

/// Adds a row that has no neighbours.
void add_row(std::vector<workload>& rows, const std::string& name, device_workload run);

/// Adds a row and its neighbours: odd extents, misaligned, reversed, column-major (above rank 1), other
/// types.
void add_family(std::vector<workload>& rows, const std::string& name, int rank, device_workload run,
                std::initializer_list<other_type> types);

void add_statements(std::vector<workload>& rows);
void add_stencils(std::vector<workload>& rows);
void add_reductions(std::vector<workload>& rows);
void add_passes(std::vector<workload>& rows);

}  // namespace weft::bench
