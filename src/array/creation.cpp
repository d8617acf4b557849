#include <weft/array/creation.hpp>

#include <weft/core/error.hpp>

namespace weft::inline WEFT_ABI::detail {
namespace {

template <class Number>
[[noreturn]] void throw_bad_range(Number start, Number stop, Number step) {
  throw shape_error("arange: cannot count from " + std::to_string(start) + " to " + std::to_string(stop) +
                    " in steps of " + std::to_string(step));
}

}  // namespace

index_t range_length(double start, double stop, double step) {
  const double length = std::ceil((stop - start) / step);
  if (step == 0 || !(length < 0x1p63)) throw_bad_range(start, stop, step);
  return length > 0 ? static_cast<index_t>(length) : 0;
}

index_t range_length(index_t start, index_t stop, index_t step) {
  if (step == 0) throw_bad_range(start, stop, step);
  const __int128_t length = (__int128_t{stop} - start + step - (step > 0 ? 1 : -1)) / step;
  if (length > INT64_MAX) throw_bad_range(start, stop, step);
  return length > 0 ? static_cast<index_t>(length) : 0;
}

shape_t<3> whole_range(double start, double stop, double step) {
  if (!(std::abs(start) < 0x1p63 && std::abs(stop) < 0x1p63 && std::abs(step) < 0x1p63))
    throw_bad_range(start, stop, step);
  if (start != std::floor(start) || step != std::floor(step)) {
    throw shape_error("arange: integers cannot count from " + std::to_string(start) + " in steps of " +
                      std::to_string(step) + "; write arange<double>(...)");
  }
  const double last = step > 0 ? std::ceil(stop) : std::floor(stop);
  return shape(static_cast<index_t>(start), static_cast<index_t>(last), static_cast<index_t>(step));
}

void throw_ragged_list(int axis, index_t expected, std::size_t found) {
  throw shape_error("array: a list on axis " + std::to_string(axis) + " has " + std::to_string(found) +
                    " entries where " + std::to_string(expected) + " are expected");
}

}  // namespace weft::inline WEFT_ABI::detail
