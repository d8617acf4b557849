#include "widened_definition.hpp"

namespace weft::dynamic {

template any_array reduce_widened(operation, span<const std::int64_t, max_rank, device>,
                                  const shape_t<max_rank>&);

}  // namespace weft::dynamic
