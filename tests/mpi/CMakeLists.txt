# These run on MPI itself. Those in compute/mpi and app run the same code on threads.
add_executable(ranks_library_test library_test.cpp)
target_link_libraries(ranks_library_test PRIVATE Spamm::mpi MPI::MPI_CXX GTest::gmock)
spamm_optimise_less(ranks_library_test 0)
add_test(NAME Mpi.Library COMMAND ${MPIEXEC_EXECUTABLE} -n 4 $<TARGET_FILE:ranks_library_test>)
set_tests_properties(Mpi.Library PROPERTIES TIMEOUT 120 ENVIRONMENT "${mpiEnvironment}")

if(SPAMM_PYTHON)
    find_package(Python REQUIRED COMPONENTS Interpreter)
    add_test(NAME Mpi.Processes COMMAND Python::Interpreter -m pytest --quiet ${CMAKE_CURRENT_SOURCE_DIR}
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set(environment ${mpiEnvironment} MPIEXEC=${MPIEXEC_EXECUTABLE} SPAMM_MPI=$<TARGET_FILE:spamm-mpi>
        PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONPYCACHEPREFIX=${CMAKE_CURRENT_BINARY_DIR}/cache
        OPENBLAS_NUM_THREADS=1)
    set_tests_properties(Mpi.Processes PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endif()
