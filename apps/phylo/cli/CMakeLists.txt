weft_add_program(weft-phylo main.cpp commands.cpp report.cpp)
target_link_libraries(weft-phylo PRIVATE weft_phylo_analysis weft_phylo_model nlohmann_json::nlohmann_json)
