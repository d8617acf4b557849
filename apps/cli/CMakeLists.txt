weft_add_program(weft_cli main.cpp info_command.cpp reduce_command.cpp)
target_link_libraries(weft_cli PRIVATE weft_dynamic weft_bench)
set_target_properties(weft_cli PROPERTIES OUTPUT_NAME weft)
