function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE)
    set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect_output pattern)
    run(${ARGN})
    if(NOT output MATCHES "${pattern}")
        message(FATAL_ERROR "expected '${pattern}' from ${ARGN}")
    endif()
endfunction()

file(REMOVE_RECURSE ${SCRATCH})
foreach(component cli engine mpi tests)
    run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${SCRATCH}/first --component ${component})
endforeach()
# An installed tree may be moved.
file(RENAME ${SCRATCH}/first ${SCRATCH}/prefix)

expect_output("valid products +8\n" ${SCRATCH}/prefix/bin/spamm analyze ones:n=64 --ratio 1)

# A test that needs the program, one that needs a sample file, and those of the shared library's C interface.
expect_output("2 tests from 2 test suites ran.* tests from 1 test suite ran" ${SCRATCH}/prefix/libexec/spamm/run-tests
    --gtest_filter=Process.ExitsWithTheStatusOfItsCommand:Records.OfVersionOneStillOpen:CInterface.*)

run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${SCRATCH}/build -G ${GENERATOR}
    -DCMAKE_PREFIX_PATH=${SCRATCH}/prefix -DCMAKE_CXX_COMPILER=${COMPILER} "-DCMAKE_CXX_FLAGS=${FLAGS}")
run(${CMAKE_COMMAND} --build ${SCRATCH}/build)
# The first entry of the product is the sum of the powers of 1/4.
expect_output("^1\\.33333\n$" ${SCRATCH}/build/consumer)

if(NOT FORTRAN)
    message(STATUS "No gfortran: leaving out the examples in C and Fortran")
    return()
endif()
set(traps -ffpe-trap=invalid,zero,overflow)
set(strict "${FLAGS} -Wall -Werror -pedantic")
run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/fortran -B ${SCRATCH}/examples -G ${GENERATOR}
    -DCMAKE_PREFIX_PATH=${SCRATCH}/prefix -DCMAKE_Fortran_COMPILER=${FORTRAN}
    "-DCMAKE_C_FLAGS=${strict} -std=c99" "-DCMAKE_Fortran_FLAGS=${strict} -O1 -std=f2018 -fcheck=all ${traps}")
run(${CMAKE_COMMAND} --build ${SCRATCH}/examples)
expect_output("^first entry 1\\.3333," ${SCRATCH}/examples/examples/multiply)
expect_output("^trace 1000\\.0000 " ${SCRATCH}/examples/examples/purify)
run(${SCRATCH}/examples/module_test)
if(MPIEXEC)
    expect_output("^band energy -0\\.53177[12] " ${MPIEXEC} -n 3 ${SCRATCH}/examples/examples/ranks)
    expect_output("valid products +8\n" ${MPIEXEC} -n 2 ${SCRATCH}/prefix/bin/spamm-mpi multiply ones:n=64 --ratio 1)
endif()
