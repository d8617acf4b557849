weft_application_part(weft_track_score figures.cpp)
target_compile_options(weft_track_score PRIVATE $<$<CONFIG:Release>:-O1>)
