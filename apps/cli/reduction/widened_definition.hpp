// Included only by the five source files that instantiate reduce_widened.
#pragma once

#include <type_traits>

#include "widened.hpp"

namespace weft::dynamic {

template <class Result, class T, class Reducer>
any_array reduce_to(span<const T, max_rank, device> input, const shape_t<max_rank>& kept, Reducer reducer) {
  array<Result, max_rank, device> on_device(kept);
  reduce_into(on_device, input, reducer);
  const array_info info{.type = dtype_of<Result>, .rank = max_rank, .shape = kept};
  any_array result{info, std::vector<std::byte>(info.bytes())};
  copy_into(adapt<host>(reinterpret_cast<Result*>(result.elements.data()), kept), on_device);
  return result;
}

template <class T>
any_array reduce_widened(operation op, span<const T, max_rank, device> input, const shape_t<max_rank>& kept) {
  using mean_type = std::conditional_t<std::is_integral_v<T>, double, T>;
  using real_type = std::conditional_t<std::is_same_v<T, float>, float, double>;
  // clang-format off
  switch (op) {
    case operation::sum:           return reduce_to<T>(input, kept, reducers::sum{});
    case operation::prod:          return reduce_to<T>(input, kept, reducers::prod{});
    case operation::min:           return reduce_to<T>(input, kept, reducers::min{});
    case operation::max:           return reduce_to<T>(input, kept, reducers::max{});
    case operation::argmin:        return reduce_to<index_t>(input, kept, reducers::argmin{});
    case operation::argmax:        return reduce_to<index_t>(input, kept, reducers::argmax{});
    case operation::mean:          return reduce_to<mean_type>(input, kept, reducers::mean{});
    case operation::var:           return reduce_to<real_type>(input, kept, reducers::var{});
    case operation::stddev:        return reduce_to<real_type>(input, kept, reducers::stddev{});
    case operation::l2_norm:       return reduce_to<real_type>(input, kept, reducers::l2_norm{});
    case operation::any_of:        return reduce_to<bool>(input, kept, reducers::any_of{});
    case operation::all_of:        return reduce_to<bool>(input, kept, reducers::all_of{});
    case operation::count_nonzero: return reduce_to<index_t>(input, kept, reducers::count_nonzero{});
    case operation::logsumexp:     break;
  }
  // clang-format on
  if constexpr (std::is_same_v<T, complex<double>>) {
    throw error("logsumexp: takes real numbers, but the elements are complex");
  } else {
    return reduce_to<real_type>(input, kept, reducers::logsumexp{});
  }
}

}  // namespace weft::dynamic
