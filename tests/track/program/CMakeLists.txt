weft_add_test(track_program HOST_ONLY SOURCES figures_test.cpp readers_test.cpp simulator_test.cpp
              LIBRARIES weft_track_files weft_track_score weft_track_simulate)
weft_compile_as_one(track_program)
target_compile_options(track_program PRIVATE -O0)

foreach(name cli reference)
  add_test(NAME track_${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  add_custom_target(track_${name} DEPENDS weft-track)
  set_tests_properties(track_${name} PROPERTIES LABELS device SKIP_RETURN_CODE ${WEFT_SKIP_CODE}
                       ENVIRONMENT "WEFT_TRACK=$<TARGET_FILE:weft-track>;WEFT_SHARED_DIR=${WEFT_SHARED_DIR}")
endforeach()
