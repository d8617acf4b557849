set(sources statement_test.cpp reduction_test.cpp)
weft_add_test(test_properties SOURCES ${sources} LABELS device)

# The GPU's kernels, run on the CPU. A GPU build runs them on the GPU instead.
if(WEFT_BACKEND STREQUAL "cpu")
  weft_add_test(test_properties_simulated SOURCES ${sources} ../support/simulated_gpu.cpp
                DEFINITIONS TEST_SPACE=simulated)
  target_compile_options(test_properties_simulated PRIVATE -O1)
endif()
