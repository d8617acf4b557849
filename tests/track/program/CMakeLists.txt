weft_add_test(track_program HOST_ONLY SOURCES figures_test.cpp readers_test.cpp simulator_test.cpp
              LIBRARIES weft_track_files weft_track_score weft_track_simulate)
weft_compile_as_one(track_program)
target_compile_options(track_program PRIVATE -O0)
