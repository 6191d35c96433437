# Builds the examples in C and Fortran against an installed engine: give its prefix in CMAKE_PREFIX_PATH.
cmake_minimum_required(VERSION 3.25)
project(SpammExamples LANGUAGES C Fortran)

find_package(Spamm 0.1 REQUIRED)

add_executable(multiply multiply.c)
target_link_libraries(multiply PRIVATE Spamm::engine m)

add_executable(purify purify.f90)
target_link_libraries(purify PRIVATE Spamm::fortran)

find_package(MPI COMPONENTS Fortran)
if(TARGET Spamm::mpi AND MPI_Fortran_FOUND)
    add_executable(ranks ranks.f90)
    target_link_libraries(ranks PRIVATE Spamm::fortran Spamm::mpi MPI::MPI_Fortran)
    # It compiles the module spamm too, and two compilers must not write one file.
    set_target_properties(ranks PROPERTIES Fortran_MODULE_DIRECTORY ranks_modules)
endif()
