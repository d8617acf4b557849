find_package(Threads REQUIRED)

add_executable(weft-track
  find_command.cpp main.cpp outputs.cpp plot_command.cpp score_command.cpp simulate_command.cpp
  ${PROJECT_SOURCE_DIR}/apps/common/progress.cpp)
target_link_libraries(weft-track PRIVATE
  weft_track_engine weft_track_files weft_track_score weft_track_simulate CLI11::CLI11 fmt::fmt Threads::Threads)
set_target_properties(weft-track PROPERTIES INSTALL_RPATH "${CMAKE_BUILD_RPATH}" INSTALL_RPATH_USE_LINK_PATH ON)
weft_strict_warnings(weft-track)
weft_compile_as_one(weft-track)
# Nothing here needs speed, and optimising CLI11 would take most of this target's build.
target_compile_options(weft-track PRIVATE $<$<CONFIG:Release>:-O1>)

if(WEFT_INSTALL)
  install(TARGETS weft-track)
endif()
