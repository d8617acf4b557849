# Sets WEFT_VECTOR_MATH to how much of glibc's libmvec links: 0 for none, 1 for the functions of glibc 2.22,
# 2 for those of glibc 2.35 as well.

include(CheckCXXSourceCompiles)

# Links the two-lane SSE form of each function; glibc adds all the widths of a function together.
function(weft_check_libmvec result)
  set(declarations "")
  set(calls "")
  foreach(name IN LISTS ARGN)
    string(APPEND declarations "extern \"C\" void _ZGVbN2${name}();\n")
    string(APPEND calls "_ZGVbN2${name}();")
  endforeach()
  set(CMAKE_REQUIRED_LIBRARIES mvec m)
  check_cxx_source_compiles("${declarations} int main() { ${calls} }" ${result})
endfunction()

weft_check_libmvec(WEFT_HAVE_LIBMVEC_2_22 v_exp v_log v_sin v_cos vv_pow)
weft_check_libmvec(WEFT_HAVE_LIBMVEC_2_35 v_tan v_tanh v_erf v_expm1 v_log1p vv_atan2 vv_hypot)

if(WEFT_HAVE_LIBMVEC_2_35)
  set(WEFT_VECTOR_MATH 2)
elseif(WEFT_HAVE_LIBMVEC_2_22)
  set(WEFT_VECTOR_MATH 1)
else()
  set(WEFT_VECTOR_MATH 0)
  message(STATUS "weft: no libmvec, so exp, log, sin and the rest are scalar on the CPU")
endif()
