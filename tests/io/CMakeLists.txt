weft_add_test(io_test HOST_ONLY SOURCES npy_load_test.cpp npy_reference_test.cpp npy_save_test.cpp print_test.cpp)
weft_add_test(io_device_test SOURCES device_test.cpp LABELS device)
weft_add_misuse_test(misuse_save_bfloat16 SOURCE misuse.cpp DEFINE SAVE_BFLOAT16 MESSAGE "cast<float>")

add_executable(npy_echo npy_echo.cpp)
target_link_libraries(npy_echo PRIVATE weft::weft)
weft_strict_warnings(npy_echo)
add_dependencies(weft_tests npy_echo)

add_test(NAME io_numpy_test COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/numpy_test.py)
set_tests_properties(io_numpy_test PROPERTIES ENVIRONMENT NPY_ECHO=$<TARGET_FILE:npy_echo>
                                              SKIP_REGULAR_EXPRESSION "No module named 'numpy'")
