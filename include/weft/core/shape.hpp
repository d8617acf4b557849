#pragma once

#include <concepts>
#include <string>
#include <utility>

#include <weft/core/config.hpp>

namespace weft::inline WEFT_ABI {

/// N signed integers: a shape, strides, lower bounds or a position.
template <int N>
struct shape_t {
  static_assert(N >= 0 && N <= max_rank, "weft: the rank must be between 0 and 8");

  index_t entries[N > 0 ? static_cast<unsigned>(N) : 1U] = {};

  WEFT_FN static constexpr int size() { return N; }
  WEFT_FN constexpr index_t* data() { return entries; }
  WEFT_FN constexpr const index_t* data() const { return entries; }
  WEFT_FN constexpr index_t* begin() { return entries; }
  WEFT_FN constexpr index_t* end() { return entries + N; }
  WEFT_FN constexpr const index_t* begin() const { return entries; }
  WEFT_FN constexpr const index_t* end() const { return entries + N; }

  template <std::integral Axis>
  WEFT_FN constexpr index_t& operator[](Axis axis) {
    return entries[axis];
  }
  template <std::integral Axis>
  WEFT_FN constexpr const index_t& operator[](Axis axis) const {
    return entries[axis];
  }

  /// For `auto [rows, columns] = a.shape()`.
  template <std::size_t Axis>
  WEFT_FN constexpr index_t& get() {
    return entries[Axis];
  }
  template <std::size_t Axis>
  WEFT_FN constexpr const index_t& get() const {
    return entries[Axis];
  }

  WEFT_FN friend constexpr bool operator==(const shape_t& a, const shape_t& b) {
    for (int axis = 0; axis < N; ++axis) {
      if (a[axis] != b[axis]) return false;
    }
    return true;
  }
  WEFT_FN friend constexpr shape_t operator+(shape_t a, const shape_t& b) {
    for (int axis = 0; axis < N; ++axis) a[axis] += b[axis];
    return a;
  }
  WEFT_FN friend constexpr shape_t operator-(shape_t a, const shape_t& b) {
    for (int axis = 0; axis < N; ++axis) a[axis] -= b[axis];
    return a;
  }
};

namespace detail {

/// The index of a launch of rank 1. A body with an `auto` parameter may use it as an object or an integer.
struct line_index : shape_t<1> {
  WEFT_FN constexpr operator index_t() const { return entries[0]; }
};

template <class T>
concept index_like = std::integral<T> || std::same_as<T, line_index>;

}  // namespace detail

template <detail::index_like... Extent>
WEFT_FN constexpr shape_t<sizeof...(Extent)> shape(Extent... extents) {
  return {{static_cast<index_t>(extents)...}};
}

/// The index at a row-major position.
template <int N>
WEFT_FN constexpr shape_t<N> unravel_index(index_t position, const shape_t<N>& extents) {
  shape_t<N> index;
  for (int axis = N - 1; axis > 0; --axis) {
    index[axis] = position % extents[axis];
    position /= extents[axis];
  }
  if constexpr (N > 0) index[0] = position;
  return index;
}

/// The row-major position of an index.
template <int N>
WEFT_FN constexpr index_t ravel_index(const shape_t<N>& index, const shape_t<N>& extents) {
  index_t position = 0;
  for (int axis = 0; axis < N; ++axis) position = position * extents[axis] + index[axis];
  return position;
}

/// A list of axes. Negative ones count from the last.
template <int N>
struct axes_t {
  shape_t<N> list;
};

template <std::integral... Axis>
constexpr axes_t<sizeof...(Axis)> axes(Axis... list) {
  return {shape(list...)};
}

enum class layout : std::uint8_t { row_major, column_major };

namespace detail {

template <int N>
WEFT_FN constexpr index_t product(const shape_t<N>& extents) {
  // Unsigned, because an empty shape may overflow before its zero is reached.
  std::uint64_t count = 1;
  for (int axis = 0; axis < N; ++axis) count *= static_cast<std::uint64_t>(extents[axis]);
  return static_cast<index_t>(count);
}

/// A shape or strides of any rank, for code that is not a template.
struct index_list {
  const index_t* entries;
  int size;

  constexpr index_list(const index_t* first, int count) : entries(first), size(count) {}
  template <int N>
  constexpr index_list(const shape_t<N>& list) : entries(list.data()), size(N) {}

  constexpr index_t operator[](int position) const { return entries[position]; }
};

/// As NumPy prints a shape: "(3, 4)", "(5,)" or "()".
std::string describe(index_list list);

/// The number of elements. Throws if an extent is negative or the size in bytes overflows.
index_t checked_size(const char* operation, index_list extents, std::size_t element_size);

void dense_strides(index_list extents, layout order, index_t* strides);
bool is_dense(index_list extents, const index_t* strides, layout order);

/// `axis` counted from the first. Throws if it is out of range.
int checked_axis(const char* operation, index_t axis, int rank);

/// Bit i is set if axis i is listed. Throws if an axis is out of range or repeated.
unsigned checked_axis_set(const char* operation, index_list list, int rank);

/// Writes the shape that `operands` broadcast to. Throws if there is none.
void broadcast_shapes(const char* operation, const index_list* operands, int count, index_t* result,
                      int rank);

template <int N>
shape_t<N> dense_strides(const shape_t<N>& extents, layout order) {
  shape_t<N> strides;
  dense_strides(extents, order, strides.data());
  return strides;
}

}  // namespace detail
}  // namespace weft::inline WEFT_ABI

template <int N>
struct std::tuple_size<weft::shape_t<N>> : std::integral_constant<std::size_t, std::size_t{N}> {};

template <std::size_t Axis, int N>
struct std::tuple_element<Axis, weft::shape_t<N>> {
  using type = weft::index_t;
};
