// Inputs and outputs of the device workloads, laid out as a variant asks and filled on the device.
#pragma once

#include <cstdint>

#include <weft/weft.hpp>

#include "bench/check.hpp"
#include "bench/device/variant.hpp"
#include "bench/elements.hpp"

namespace weft::bench {

/// Writes noise, or the poison where the seed is 0: one kernel for each element type.
template <class T>
struct fill_kernel {
  span<T, 1, device> storage;
  noise<T> values;
  T poison_value;

  WEFT_FN void operator()(index_t i) const { storage(i) = values.seed == 0 ? poison_value : values(i); }
};

template <class T, int N>
class operand {
 public:
  /// An input. `number` (1, 2 or 3) picks its values and how far off alignment it may start.
  static operand input(const variant& which, const shape_t<N>& extents, std::uint32_t number,
                       float scale = 1) {
    operand made(which, extents, number, {number, scale});
    made.reversed_ = which.reversed && number == 1;
    return made;
  }

  /// An output, full of poison.
  static operand output(const variant& which, const shape_t<N>& extents) {
    return operand(which, extents, 3, {0});
  }

  /// The elements, for use in a statement.
  view<T, N, device> elements() { return stored().view(ellipsis, slice(none, none, reversed_ ? -1 : 1)); }

  /// The value that an input was given at an index, computed afresh on the host.
  wide_t<T> operator[](shape_t<N> index) const {
    if (reversed_) index[N - 1] = place_.extents[N - 1] - 1 - index[N - 1];
    return widen(values_(place_.position(index)));
  }

  /// Throws wrong_result unless each element is now close to `expected(index)`.
  template <class Expected>
  void check(tolerance allowed, Expected expected) const {
    const auto downloaded = storage_.template to<host>();
    check_elements(downloaded.data(), place_, allowed, expected);
  }

 private:
  operand(const variant& which, const shape_t<N>& extents, index_t offset, noise<T> values)
      : order_(which.order),
        place_(extents, which.order, which.misaligned ? offset : 0),
        values_(values),
        storage_(shape(place_.offset + place_.count)) {
    launch<device>("bench fill", storage_.shape(),
                   fill_kernel<T>{storage_.span(), values, poison_element<T>()});
  }

  view<T, N, device> stored() {
    const auto flat = storage_.view(slice(place_.offset, none));
    if (order_ == layout::row_major) return reshape(flat, place_.extents);
    shape_t<N> turned = place_.extents;
    for (int axis = 0; axis < N; ++axis) turned[axis] = place_.extents[N - 1 - axis];
    return transpose(reshape(flat, turned));
  }

  bool reversed_ = false;
  layout order_;
  placement<N> place_;
  noise<T> values_;
  array<T, 1, device> storage_;
};

}  // namespace weft::bench
