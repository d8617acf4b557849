# Enables the CUDA language for the whole build, so that a user's project() need name only CXX.
#
# enable_language keeps its compile rules in plain variables, which a parent or sibling directory cannot see.
# Those are copied to the cache, which all can. Installed with the package.
include_guard(GLOBAL)

# The copies of the last run would hide a change of compiler or of CMake.
foreach(weft_name IN LISTS WEFT_CACHED_CUDA_RULES)
  unset(${weft_name} CACHE)
endforeach()
get_cmake_property(weft_names_before VARIABLES)

# Host statements are compiled both directly and through nvcc, with the same flags.
if(NOT CMAKE_CUDA_HOST_COMPILER AND NOT DEFINED ENV{CUDAHOSTCXX})
  set(CMAKE_CUDA_HOST_COMPILER "${CMAKE_CXX_COMPILER}")
endif()
enable_language(CUDA)

get_cmake_property(weft_names VARIABLES)
get_cmake_property(weft_cached_names CACHE_VARIABLES)
list(REMOVE_ITEM weft_names ${weft_names_before} ${weft_cached_names})
list(FILTER weft_names INCLUDE REGEX "^_?CMAKE_.*CUDA")
# A user's own enable_language(CUDA) must still load.
list(FILTER weft_names EXCLUDE REGEX "_LOADED$")
foreach(weft_name IN LISTS weft_names)
  if(NOT "${${weft_name}}" MATCHES "\n") # Logs of the compiler, which the cache cannot hold.
    set(${weft_name} "${${weft_name}}" CACHE INTERNAL "")
  endif()
endforeach()
set(WEFT_CACHED_CUDA_RULES "${weft_names}" CACHE INTERNAL "")
