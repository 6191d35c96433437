add_executable(engine_tests engine_test.cpp)
target_link_libraries(engine_tests PRIVATE Spamm::engine GTest::gmock_main)
gtest_discover_tests(engine_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

# Compiled here too, for the warnings and the linter.
add_library(consumer_source OBJECT consumer/consumer.cpp)
target_link_libraries(consumer_source PRIVATE Spamm::engine)

add_test(NAME Install.ServesTheProgramAndAConsumer COMMAND ${CMAKE_COMMAND}
    -DBUILD=${PROJECT_BINARY_DIR} -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/scratch -DGENERATOR=${CMAKE_GENERATOR}
    -DCOMPILER=${CMAKE_CXX_COMPILER} "-DFLAGS=${CMAKE_CXX_FLAGS}" -P ${CMAKE_CURRENT_SOURCE_DIR}/install_test.cmake)
