cmake_minimum_required(VERSION 3.19)
project(contended C)

find_package(blitbob 0.3 QUIET)
if(NOT blitbob_FOUND)
  add_subdirectory(.. blitbob)
endif()

add_executable(contended contended.c)
target_link_libraries(contended blitbob::blitbob)
