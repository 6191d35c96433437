cmake_minimum_required(VERSION 3.25)
project(FortranConsumer LANGUAGES C Fortran)

add_subdirectory(../../../examples examples)

find_package(Spamm 0.1 REQUIRED)
add_executable(module_test module_test.f90)
target_link_libraries(module_test PRIVATE Spamm::fortran)
