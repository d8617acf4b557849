// What the files with kernels share. They are compiled for rank 8, and for the space WEFT_DYNAMIC_SPACE.
#pragma once

#include <weft/weft.hpp>

#include "dispatch.hpp"

namespace weft::dynamic {

using space = WEFT_DYNAMIC_SPACE;

/// With axes of extent 1 added at the end. The caller has matched T and S to the elements.
template <class T, class S>
span<const T, max_rank, S> padded(const any_view& elements) {
  return {static_cast<const T*>(elements.data), elements.shape, elements.strides};
}

/// `input` itself if it has that type. Else `type` must be the widened type, or one that widens to the
/// input's.
template <class S>
any_view converted(const any_view& input, dtype type);

/// One source file for each T.
template <class T, class S>
any_view reduce_widened(const reduction_plan& plan, span<const T, max_rank, S> input);

/// Calls `visit(span)` with the widened elements.
template <class S, class Visit>
any_view with_widened(const any_view& input, const Visit& visit) {
  const any_view wide = converted<S>(input, widened(input.type));
  return visit_dtype(wide.type, [&]<class T>(std::type_identity<T>) -> any_view {
    return visit(padded<widened_t<T>, S>(wide));
  });
}

}  // namespace weft::dynamic
