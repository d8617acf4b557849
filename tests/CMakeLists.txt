set(WEFT_SHARED_DIR ${PROJECT_SOURCE_DIR}/../shared
    CACHE STRING "Reference data kept outside the project; the tests that read it skip without it")

# The first python3 on PATH is often a private one without NumPy; the system's is tried first.
if(NOT Python3_EXECUTABLE AND NOT DEFINED ENV{VIRTUAL_ENV})
  execute_process(COMMAND /usr/bin/python3 -c "import numpy" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(status EQUAL 0)
    set(Python3_EXECUTABLE /usr/bin/python3)
  endif()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

include(support/add_test.cmake)

file(GLOB folder_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder_list IN LISTS folder_lists)
  cmake_path(GET folder_list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
