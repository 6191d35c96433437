find_package(GTest REQUIRED)
include(GoogleTest)

# One test program for each folder. Cases are listed when ctest runs, so building never executes them.
function(spamm_add_tests name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE spamm_compute GTest::gmock_main)
    gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
endfunction()

add_subdirectory(support)
foreach(folder core source io analysis backend measure)
    add_subdirectory(compute/${folder})
endforeach()
add_subdirectory(app)
if(SPAMM_WINDOW)
    add_subdirectory(ui)
endif()
