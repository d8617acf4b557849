function(expect_error case message)
  string(TOUPPER ${case} macro)
  weft_add_misuse_test(misuse_${case} SOURCE misuse.cpp DEFINE ${macro} MESSAGE "weft: .*${message}")
endfunction()

expect_error(array_rank "needs equal rank")
expect_error(view_rank "higher rank")
expect_error(index_count "number of indices")
expect_error(subscript_count "more indices than the rank")
expect_error(reduce_into_rank "needs the rank of the terms")

expect_error(spaces_in_expression "cannot mix host and device")
expect_error(spaces_in_assignment "cannot mix host and device")
expect_error(spaces_in_reduce_into "cannot mix host and device")
expect_error(device_element "cannot reach elements in device memory")
expect_error(device_iteration "cannot reach elements in device memory")

expect_error(const_view "cannot write to const")
expect_error(const_view_from_view "cannot write to const")
expect_error(const_compound "cannot write to const")
expect_error(const_broadcast "cannot write to const")

expect_error(view_from_view "v.view.. = w .* v.rebind.w.")
expect_error(span_from_array "s.view.. = x")
expect_error(assign_to_expression "eval.e.")

expect_error(min_of_two "write minimum.a, b.")
expect_error(max_with_scalar "maximum.a, b.")
expect_error(bare_axis "write sum.a, axes.1..")
expect_error(truth_value "write all_of.a == b.")

expect_error(float_to_integer "need cast<T>")
expect_error(float_into_integer_compound "need cast<T>")
expect_error(complex_to_real "need cast<T>")
