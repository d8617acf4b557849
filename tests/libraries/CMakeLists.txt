# Shared libraries that each have their own copy of weft, in one process.

foreach(factor 2 3)
  add_library(plugin_${factor} SHARED)
  weft_target_sources(plugin_${factor} PRIVATE plugin.cpp)
  target_compile_definitions(plugin_${factor} PRIVATE FACTOR=${factor})
  target_link_libraries(plugin_${factor} PRIVATE weft::weft)
  weft_strict_warnings(plugin_${factor})
  list(APPEND plugins $<TARGET_FILE:plugin_${factor}>=${WEFT_BACKEND})
endforeach()

add_executable(plugin_host plugin_host.cpp)
target_include_directories(plugin_host PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_features(plugin_host PRIVATE cxx_std_20)
target_link_libraries(plugin_host PRIVATE ${CMAKE_DL_LIBS})
weft_strict_warnings(plugin_host)
if(WEFT_BACKEND STREQUAL "hip")
  target_compile_options(plugin_host PRIVATE -xc++ ${WEFT_HIP_ARCHITECTURES} -Qunused-arguments)
  target_link_options(plugin_host PRIVATE ${WEFT_HIP_ARCHITECTURES})
endif()
add_custom_target(two_libraries ALL DEPENDS plugin_host plugin_2 plugin_3)

if(NOT WEFT_BACKEND STREQUAL "cpu")
  include(ExternalProject)
  set(other ${CMAKE_CURRENT_BINARY_DIR}/other_back_end)
  find_program(WEFT_OTHER_COMPILER c++ REQUIRED)
  ExternalProject_Add(plugin_on_cpu SOURCE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/other_back_end BINARY_DIR ${other}
    CMAKE_ARGS -DCMAKE_CXX_COMPILER=${WEFT_OTHER_COMPILER} -DCMAKE_BUILD_TYPE=None -DWEFT_CPU_ARCH=
               -DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}
    BUILD_ALWAYS ON INSTALL_COMMAND "")
  add_dependencies(two_libraries plugin_on_cpu)
  list(INSERT plugins 1 ${other}/libplugin.so=cpu)
endif()

add_test(NAME two_libraries COMMAND plugin_host global ${plugins})
# Two copies in one scope are what this tests, and what the address sanitizer would report.
set_tests_properties(two_libraries PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_odr_violation=0)
list(REVERSE plugins)
add_test(NAME two_libraries_apart COMMAND plugin_host local ${plugins})

add_test(NAME symbols_name_their_build
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/symbols_test.py ${CMAKE_NM} ${WEFT_ABI}
                 $<TARGET_FILE:weft> $<TARGET_FILE:plugin_2>)
