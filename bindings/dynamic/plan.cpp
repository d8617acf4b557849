#include "dispatch.hpp"

namespace weft::dynamic {

reduction_plan plan_reduction(const reduction& request, const array_info& input) {
  const operation op = request.op;
  const char* const name = request.name != nullptr ? request.name : name_of(op).data();
  if (op == operation::logsumexp && dtype_kind_of(input.type) == dtype_kind::complex)
    throw type_error(std::string("logsumexp: takes real numbers, but the elements are ") +
                     dtype_name(input.type));
  unsigned reduced = ~0U;
  if (const auto& axes = request.axes)
    reduced = detail::checked_axis_set(name, {axes->data(), static_cast<int>(axes->size())}, input.rank);
  const bool chooses =
      op == operation::min || op == operation::max || op == operation::argmin || op == operation::argmax;
  reduction_plan plan{op, request.ddof, input.shape, {.type = result_dtype(op, input.type)}};
  for (int axis = 0; axis < input.rank; ++axis) {
    const bool is_reduced = (reduced >> axis & 1U) != 0;
    // The library would report this too, but about the padded shape, which the user has never seen.
    if (is_reduced && chooses && input.shape[axis] == 0)
      throw shape_error(name + (": has no value over axis " + std::to_string(axis)) + ", which is empty");
    if (is_reduced) plan.kept[axis] = 1;
    if (!is_reduced || request.keepdims) plan.result.shape[plan.result.rank++] = plan.kept[axis];
  }
  return plan;
}

dtype widened(dtype type) {
  return visit_dtype(type, []<class T>(std::type_identity<T>) { return dtype_of<widened_t<T>>; });
}

}  // namespace weft::dynamic
