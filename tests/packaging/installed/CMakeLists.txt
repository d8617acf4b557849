cmake_minimum_required(VERSION 3.22)
project(solver LANGUAGES CXX)

find_package(weft REQUIRED)
add_executable(solver)
weft_target_sources(solver PRIVATE main.cpp)
target_link_libraries(solver PRIVATE weft::weft)
