weft_expect_error(array_rank "needs equal rank")
weft_expect_error(view_rank "higher rank")
weft_expect_error(index_count "number of indices")
weft_expect_error(subscript_count "more indices than the rank")
weft_expect_error(reduce_into_rank "needs the rank of the terms")

weft_expect_error(spaces_in_expression "cannot mix host and device")
weft_expect_error(spaces_in_assignment "cannot mix host and device")
weft_expect_error(spaces_in_reduce_into "cannot mix host and device")
weft_expect_error(device_element "cannot reach elements in device memory")
weft_expect_error(device_iteration "cannot reach elements in device memory")

weft_expect_error(const_view "cannot write to const")
weft_expect_error(const_view_from_view "cannot write to const")
weft_expect_error(const_compound "cannot write to const")
weft_expect_error(const_broadcast "cannot write to const")

weft_expect_error(view_from_view "v.view.. = w .* v.rebind.w.")
weft_expect_error(span_from_array "s.view.. = x")
weft_expect_error(assign_to_expression "eval.e.")

weft_expect_error(min_of_two "write minimum.a, b.")
weft_expect_error(max_with_scalar "maximum.a, b.")
weft_expect_error(bare_axis "write sum.a, axes.1..")
weft_expect_error(truth_value "write all_of.a == b.")

weft_expect_error(together_not_deferred "write deferred::assign")
weft_expect_error(together_spaces "cannot mix host and device")
weft_expect_error(deferred_const "cannot write to const")
weft_expect_error(deferred_bare_axis "write deferred::min.a, axes.1..")

weft_expect_error(float_to_integer "need cast<T>")
weft_expect_error(float_into_integer_compound "need cast<T>")
weft_expect_error(complex_to_real "need cast<T>")
