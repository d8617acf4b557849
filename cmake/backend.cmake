# Checks WEFT_BACKEND and finds its toolchain.

# The compute capabilities of this machine's GPUs, or one whose PTX runs on every later GPU.
function(weft_default_cuda_architectures result)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE reported RESULT_VARIABLE status ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" architectures "${reported}")
  if(status EQUAL 0 AND architectures)
    string(REPLACE "." "" architectures "${architectures}")
    list(REMOVE_DUPLICATES architectures)
  else()
    set(architectures 80)
    message(STATUS "weft: no GPU here, so building for sm_80 and later; CMAKE_CUDA_ARCHITECTURES chooses")
  endif()
  set(${result} ${architectures} PARENT_SCOPE)
endfunction()

set(WEFT_BACKEND_CPU 0)
set(WEFT_BACKEND_CUDA 0)
if(WEFT_BACKEND STREQUAL "cpu")
  set(WEFT_BACKEND_CPU 1)
elseif(WEFT_BACKEND STREQUAL "cuda")
  set(WEFT_BACKEND_CUDA 1)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    weft_default_cuda_architectures(weft_architectures)
    set(CMAKE_CUDA_ARCHITECTURES "${weft_architectures}" CACHE STRING "CUDA architectures")
  endif()
  include(${CMAKE_CURRENT_LIST_DIR}/enable_cuda.cmake)
  find_package(CUDAToolkit REQUIRED)
elseif(WEFT_BACKEND MATCHES "^(sycl|hip)$")
  message(FATAL_ERROR "weft: the ${WEFT_BACKEND} back end is not yet available; use WEFT_BACKEND=cpu or cuda")
else()
  message(FATAL_ERROR "weft: unknown WEFT_BACKEND '${WEFT_BACKEND}'; use cpu or cuda")
endif()

# Read by weft_target_sources, which may be called from any directory.
set_property(GLOBAL PROPERTY WEFT_BACKEND ${WEFT_BACKEND})
set_property(GLOBAL PROPERTY WEFT_CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}")
