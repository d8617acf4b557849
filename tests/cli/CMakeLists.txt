if(NOT TARGET weft_cli)
  return()
endif()

add_test(NAME cli_test COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/cli_test.py)
set_tests_properties(cli_test PROPERTIES ENVIRONMENT WEFT_PROGRAM=$<TARGET_FILE:weft_cli>
                                         SKIP_REGULAR_EXPRESSION "No module named 'numpy'")
