spamm_add_tests(sources_tests
    derived_source_test.cpp
    generator_test.cpp
    kernel_test.cpp
    occupancy.cpp
    sparse_grid_test.cpp
    sparse_source_test.cpp)
target_link_libraries(sources_tests PRIVATE spamm_test_support GTest::gmock)
