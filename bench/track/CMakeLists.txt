add_executable(weft-bench-track EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(weft-bench-track PRIVATE weft_track_engine weft_track_files weft_track_simulate CLI11::CLI11 fmt::fmt)
target_compile_options(weft-bench-track PRIVATE -O1)
weft_strict_warnings(weft-bench-track)
