#include "reduce.hpp"

#include <bitset>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include <fmt/core.h>

namespace weft::dynamic {
namespace {

using axis_set = std::bitset<max_rank>;

bool contains(const axis_set& set, int axis) { return set[static_cast<std::size_t>(axis)]; }

// The library would report these mistakes too, but about the padded shape, which the user has never seen.
axis_set reduced_axes(const reduction& request, int rank) {
  if (!request.axes) return axis_set().set();
  axis_set reduced;
  for (const index_t given : *request.axes) {
    if (given < -rank || given >= rank) {
      throw shape_error(fmt::format("{}: axis {} is out of range for an array of rank {}",
                                    name_of(request.op), given, rank));
    }
    const auto axis = static_cast<std::size_t>(given < 0 ? given + rank : given);
    if (reduced[axis]) {
      throw shape_error(
          fmt::format("{}: axis {} is repeated for an array of rank {}", name_of(request.op), axis, rank));
    }
    reduced.set(axis);
  }
  return reduced;
}

void require_elements_to_choose_from(operation op, const array_info& input, const axis_set& reduced) {
  const bool chooses =
      op == operation::min || op == operation::max || op == operation::argmin || op == operation::argmax;
  for (int axis = 0; chooses && axis < input.rank; ++axis) {
    if (contains(reduced, axis) && input.shape[axis] == 0) {
      throw shape_error(fmt::format("{}: has no value over axis {}, which is empty", name_of(op), axis));
    }
  }
}

shape_t<max_rank> kept_shape(const array_info& input, const axis_set& reduced) {
  shape_t<max_rank> kept = input.shape;
  for (int axis = 0; axis < input.rank; ++axis) {
    if (contains(reduced, axis)) kept[axis] = 1;
  }
  return kept;
}

array_info describe_result(const reduction& request, const array_info& input, const axis_set& reduced) {
  array_info result{.type = result_dtype(request.op, input.type)};
  for (int axis = 0; axis < input.rank; ++axis) {
    if (!contains(reduced, axis)) {
      result.shape[result.rank++] = input.shape[axis];
    } else if (request.keepdims) {
      result.shape[result.rank++] = 1;
    }
  }
  return result;
}

template <class T>
constexpr auto widened_zero() {
  if constexpr (std::is_integral_v<T>) {
    return std::conditional_t<std::is_signed_v<T> || std::is_same_v<T, bool>, std::int64_t, std::uint64_t>{};
  } else if constexpr (std::is_same_v<T, complex<float>> || std::is_same_v<T, complex<double>>) {
    return complex<double>{};
  } else {
    return std::conditional_t<std::is_same_v<T, double>, double, float>{};
  }
}

template <class T>
using widened_t = decltype(widened_zero<T>());

template <class Wide>
any_array load_and_reduce(const npy_reader& file, operation op, const shape_t<max_rank>& kept) {
  const array<Wide, max_rank, device> input = file.load_padded<Wide, device>();
  return reduce_widened<Wide>(op, input.span(), kept);
}

template <class From, class To>
std::vector<std::byte> narrowed(const std::vector<std::byte>& wide) {
  const std::size_t count = wide.size() / sizeof(From);
  std::vector<std::byte> narrow(count * sizeof(To));
  for (std::size_t i = 0; i < count; ++i) {
    From value;
    std::memcpy(&value, &wide[i * sizeof(From)], sizeof(From));
    const To converted = cast<To>(value);
    std::memcpy(&narrow[i * sizeof(To)], &converted, sizeof(To));
  }
  return narrow;
}

// Undoes the widening of the input.
std::vector<std::byte> elements_as(dtype type, any_array wide) {
  if (wide.info.type == type) return std::move(wide.elements);
  // The variance of complex64, and the like, is the one float that comes from a double.
  if (type == dtype::float32) return narrowed<double, float>(wide.elements);
  return visit_dtype(
      type, [&]<class T>(std::type_identity<T>) { return narrowed<widened_t<T>, T>(wide.elements); });
}

}  // namespace

any_array reduce_file(const npy_reader& file, const reduction& request) {
  const array_info& input = file.info();
  const axis_set reduced = reduced_axes(request, input.rank);
  require_elements_to_choose_from(request.op, input, reduced);
  any_array wide = visit_dtype(input.type, [&]<class T>(std::type_identity<T>) {
    return load_and_reduce<widened_t<T>>(file, request.op, kept_shape(input, reduced));
  });
  const array_info result = describe_result(request, input, reduced);
  return {result, elements_as(result.type, std::move(wide))};
}

}  // namespace weft::dynamic
