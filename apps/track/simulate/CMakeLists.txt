weft_application_part(weft_track_simulate flight.cpp module_grid.cpp simulator.cpp small_detector.cpp)
weft_compile_as_one(weft_track_simulate)
target_compile_options(weft_track_simulate PRIVATE $<$<CONFIG:Release>:-O2>)
