# tools/fuzz builds the fuzzers. This test gives their entries the kept inputs.
weft_add_test(fuzz_replay HOST_ONLY SOURCES entry.cpp replay_test.cpp
              DEFINITIONS WEFT_FUZZ_INPUTS="${CMAKE_CURRENT_SOURCE_DIR}/inputs/")
target_include_directories(fuzz_replay PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(fuzz_replay PRIVATE -O0)
weft_compile_as_one(fuzz_replay)

# The entries of a library, if this build has it.
function(add_entries library)
  if(TARGET ${library})
    target_link_libraries(fuzz_replay PRIVATE ${library})
    target_sources(fuzz_replay PRIVATE ${ARGN})
  endif()
endfunction()

add_entries(weft::io npy.cpp)
add_entries(weft_text text.cpp)
add_entries(weft_phylo_model alignment.cpp model.cpp tree.cpp)
add_entries(weft_pic_deck deck.cpp expression.cpp)
add_entries(weft_pic_output checkpoint.cpp energy_history.cpp)
add_entries(weft_track_files track_csv.cpp)
add_entries(weft_track_score)
