cmake_minimum_required(VERSION 3.22)
project(solver LANGUAGES CXX)

# From a folder below, so that no variable that weft sets is seen here.
add_subdirectory(dependencies)
add_executable(solver)
weft_target_sources(solver PRIVATE main.cpp)
target_link_libraries(solver PRIVATE weft::weft weft::io)
