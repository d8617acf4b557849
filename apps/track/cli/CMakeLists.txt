weft_add_program(weft-track
  find_command.cpp main.cpp outputs.cpp plot_command.cpp score_command.cpp simulate_command.cpp)
target_link_libraries(weft-track PRIVATE weft_track_engine weft_track_files weft_track_score weft_track_simulate)
weft_compile_as_one(weft-track)
