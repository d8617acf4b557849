// Calls a kernel body with one integer for each axis.
#pragma once

#include <utility>

#include <weft/core/shape.hpp>

namespace weft::detail {

template <class Body, int N, std::size_t... Axis>
WEFT_INLINE void invoke(const Body& body, [[maybe_unused]] const shape_t<N>& index,
                        std::index_sequence<Axis...> /*axes*/) {
  body(index[Axis]...);
}

/// The same for a body that need not be marked WEFT_FN.
template <class Body, int N, std::size_t... Axis>
void invoke_on_host(const Body& body, [[maybe_unused]] const shape_t<N>& index,
                    std::index_sequence<Axis...> /*axes*/) {
  body(index[Axis]...);
}

}  // namespace weft::detail
