find_package(GTest REQUIRED)
include(GoogleTest)
include(InstallTests)

# One test program for each folder. Cases are listed when ctest runs, so building never executes them. They run
# side by side, so their idle threads must not spin.
function(spamm_add_tests name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE spamm_compute GTest::gmock_main)
    spamm_optimise_less(${name} 1)
    spamm_compile_by_folder(${name} <gmock/gmock.h> <random> ${commonHeaders})
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
        PROPERTIES TIMEOUT 300 ENVIRONMENT OMP_WAIT_POLICY=passive)
    spamm_install_tests(${name})
endfunction()

# Open MPI refuses root, and more ranks than cores, unless it is told otherwise. Its ranks keep to shared memory.
set(mpiEnvironment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1
    OMPI_MCA_btl=self,vader)

add_subdirectory(support)
foreach(folder core sources io backend cuda mpi matrix solvers lab)
    add_subdirectory(compute/${folder})
endforeach()

foreach(layer core device io cpu cuda mpi matrix solvers lab api)
    file(GENERATE OUTPUT ${layer}-includes.txt CONTENT "$<TARGET_PROPERTY:spamm_${layer},INCLUDE_DIRECTORIES>")
endforeach()
add_test(NAME Layers.FindOnlyTheHeadersBelowThem COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR}
    -DBUILD=${CMAKE_CURRENT_BINARY_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/compute/layers_test.cmake)

add_subdirectory(app)
add_subdirectory(install)
if(SPAMM_PYTHON)
    add_subdirectory(python)
endif()
if(MPI_CXX_FOUND)
    add_subdirectory(mpi)
endif()
add_subdirectory(fuzz)
add_subdirectory(benchmarks)
if(SPAMM_WINDOW)
    add_subdirectory(ui)
endif()
