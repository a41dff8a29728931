cmake_minimum_required(VERSION 3.19)
project(peak LANGUAGES C)

find_package(snapviz 1.0 REQUIRED)
add_executable(peak peak.c)
target_link_libraries(peak PRIVATE snapviz::snapviz)
