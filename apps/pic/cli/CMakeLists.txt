weft_application_part(weft_pic_host_memory host_memory.cpp)

weft_add_program(weft-pic arguments.cpp main.cpp memory_check.cpp reports.cpp requested_files.cpp run_deck.cpp)
target_link_libraries(weft-pic PRIVATE weft_pic_host_memory weft_pic_output)
