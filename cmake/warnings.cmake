set(WEFT_WARNING_FLAGS -Wall -Wextra -Wconversion -Wsign-conversion -Wshadow)

# Turns on the warnings that weft's own targets are clean under. They do not reach a target's users.
function(weft_strict_warnings target)
  set(flags ${WEFT_WARNING_FLAGS})
  if(WEFT_WARNINGS_AS_ERRORS)
    list(APPEND flags -Werror)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
  endif()
  weft_host_options(${target} PRIVATE ${flags})
endfunction()
