# Builds the examples in C and Fortran against an installed engine: give its prefix in CMAKE_PREFIX_PATH.
cmake_minimum_required(VERSION 3.25)
project(SpammExamples LANGUAGES C Fortran)

find_package(Spamm 0.1 REQUIRED)

add_executable(multiply multiply.c)
target_link_libraries(multiply PRIVATE Spamm::engine m)

add_executable(purify purify.f90)
target_link_libraries(purify PRIVATE Spamm::fortran)
