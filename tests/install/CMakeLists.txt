find_package(OpenMP REQUIRED COMPONENTS CXX)

add_executable(engine_tests c_interface_test.cpp engine_test.cpp functions_test.cpp threads_test.cpp)
target_link_libraries(engine_tests PRIVATE Spamm::engine GTest::gmock_main OpenMP::OpenMP_CXX)
if(SPAMM_CUDA)
    target_sources(engine_tests PRIVATE gpu_context_test.cpp)
    target_include_directories(engine_tests PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(engine_tests PRIVATE CUDA::toolkit ${CMAKE_DL_LIBS})
endif()
spamm_optimise_less(engine_tests 1)
spamm_compile_by_folder(engine_tests <gmock/gmock.h>)
gtest_discover_tests(engine_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
spamm_install_tests(engine_tests)

# Compiled here too, for the warnings and the linter.
add_library(consumer_source OBJECT consumer/consumer.cpp)
target_link_libraries(consumer_source PRIVATE Spamm::engine)

# Without it, the examples in C and Fortran are left out.
find_program(FORTRAN_COMPILER gfortran)

add_test(NAME Install.ServesTheProgramAndAConsumer COMMAND ${CMAKE_COMMAND}
    -DBUILD=${PROJECT_BINARY_DIR} -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/scratch -DGENERATOR=${CMAKE_GENERATOR}
    -DCOMPILER=${CMAKE_CXX_COMPILER} "-DFLAGS=${CMAKE_CXX_FLAGS}" -DFORTRAN=${FORTRAN_COMPILER}
    -DMPIEXEC=$<$<BOOL:${MPI_CXX_FOUND}>:${MPIEXEC_EXECUTABLE}>
    -P ${CMAKE_CURRENT_SOURCE_DIR}/install_test.cmake)
set_tests_properties(Install.ServesTheProgramAndAConsumer PROPERTIES ENVIRONMENT "${mpiEnvironment}")
