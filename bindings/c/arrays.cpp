#include "arrays.hpp"

#include <algorithm>

namespace weft::inline WEFT_ABI::detail::c {

any_view checked_view(const char* operation, const char* role, const weft_array* given) {
  const auto about = [&](const std::string& fault) {
    return std::string(operation) + ": `" + role + "` " + fault;
  };
  if (given == nullptr) throw error(about("is null"));
  if (given->rank < 0 || given->rank > max_rank)
    throw shape_error(about("has rank " + std::to_string(given->rank) + ", and the highest is 8"));
  if (given->type < WEFT_INT32 || given->type > WEFT_COMPLEX128)
    throw type_error(about("has the unknown type " + std::to_string(given->type)));
  any_view result;
  result.data = given->data;
  result.type = types[given->type - WEFT_INT32];
  result.rank = given->rank;
  std::copy_n(given->shape, given->rank, result.shape.begin());
  std::copy_n(given->strides, given->rank, result.strides.begin());
  if (checked_size(operation, extents_of(result), dtype_bytes(result.type)) == 0) return result;
  if (result.data == nullptr) throw error(about("has a null address"));
  result.memory = memory_holding(result.data);
  if (result.memory == memory_kind::device) require_address(operation, result.data, result.memory);
  return result;
}

void require_type(const char* operation, const char* role, const any_view& given, dtype wanted) {
  if (given.type == wanted) return;
  throw type_error(std::string(operation) + ": `" + role + "` must hold " + dtype_name(wanted) + ", not " +
                   dtype_name(given.type));
}

bool runs_on_device(const char* operation, std::initializer_list<const any_view*> operands) {
  const auto any_in = [&](bool device_memory) {
    return std::any_of(operands.begin(), operands.end(), [&](const any_view* each) {
      return each->size() > 0 && is_device_memory(each->memory) == device_memory;
    });
  };
  if (any_in(true) && any_in(false))
    throw type_error(std::string(operation) + ": some arrays are on the host and some on the device");
  return any_in(true);
}

}  // namespace weft::inline WEFT_ABI::detail::c

weft_array weft_dense(void* data, int type, int rank, const int64_t* shape) {
  weft_array result{data, type, shape != nullptr || rank == 0 ? rank : -1, {}, {}};
  if (result.rank < 0 || result.rank > WEFT_MAX_RANK) return result;
  std::copy_n(shape, rank, result.shape);
  // Unsigned, since the size is checked only later.
  std::uint64_t step = 1;
  for (int axis = rank - 1; axis >= 0; step *= static_cast<std::uint64_t>(shape[axis--]))
    result.strides[axis] = static_cast<int64_t>(step);
  return result;
}
