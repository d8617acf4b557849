# weft_target_sources(<target> <PRIVATE|PUBLIC|INTERFACE> <source>...)
#
# Like target_sources, and has the sources compiled as weft's back end needs. Installed with the package.
include_guard(GLOBAL)

function(weft_target_sources target)
  target_sources(${target} ${ARGN})
  _weft_note_unoptimised_build()

  get_property(backend GLOBAL PROPERTY WEFT_BACKEND)
  if(backend STREQUAL "cuda")
    set(sources ${ARGN})
    list(FILTER sources INCLUDE REGEX "\\.(cpp|cc|cxx|C)$")
    set_source_files_properties(${sources} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CUDA)
    _weft_enable_cuda_for(${target})
  endif()
endfunction()

function(_weft_note_unoptimised_build)
  get_property(noted GLOBAL PROPERTY WEFT_NOTED_UNOPTIMISED)
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(NOT (noted OR multi_config OR CMAKE_BUILD_TYPE OR CMAKE_CXX_FLAGS MATCHES "(^| )-O"))
    message(NOTICE "weft: CMAKE_BUILD_TYPE is empty, and unoptimised array statements are very slow. "
                   "Configure with -DCMAKE_BUILD_TYPE=Release.")
    set_property(GLOBAL PROPERTY WEFT_NOTED_UNOPTIMISED ON)
  endif()
endfunction()

function(_weft_enable_cuda_for target)
  get_target_property(architectures ${target} CUDA_ARCHITECTURES)
  if(architectures MATCHES "NOTFOUND$")
    get_property(architectures GLOBAL PROPERTY WEFT_CUDA_ARCHITECTURES)
    set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES "${architectures}")
  endif()

  # enable_language lasts only for the scope that calls it, so it is deferred to the end of this directory and
  # of each one above, where it is outside any function.
  get_target_property(home ${target} SOURCE_DIR)
  get_directory_property(home_has_cuda DIRECTORY "${home}" DEFINITION CMAKE_CUDA_COMPILER_LOADED)
  set(directory "${CMAKE_CURRENT_SOURCE_DIR}")
  while(directory)
    get_directory_property(deferred DIRECTORY "${directory}" WEFT_CUDA_DEFERRED)
    if(NOT deferred)
      cmake_language(DEFER DIRECTORY "${directory}" CALL enable_language CUDA)
      set_property(DIRECTORY "${directory}" PROPERTY WEFT_CUDA_DEFERRED ON)
    endif()
    if(directory STREQUAL home)
      set(home_has_cuda ON)
    endif()
    get_directory_property(directory DIRECTORY "${directory}" PARENT_DIRECTORY)
  endwhile()
  if(NOT home_has_cuda)
    message(FATAL_ERROR "weft_target_sources: '${target}' was made in ${home}, which CMake has left. Call "
                        "weft_target_sources there, or add CUDA to the languages of the top project().")
  endif()
endfunction()
