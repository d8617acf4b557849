weft_application_part(weft_text text.cpp)
target_link_libraries(weft_text PRIVATE fmt::fmt)

find_package(Threads REQUIRED)
weft_application_part(weft_program paths.cpp program.cpp progress.cpp)
target_link_libraries(weft_program PUBLIC CLI11::CLI11 fmt::fmt PRIVATE Threads::Threads)
