spamm_add_tests(matrix_tests
    derived_source_test.cpp
    generator_test.cpp
    occupancy.cpp
    sparse_grid_test.cpp
    sparse_source_test.cpp)
target_link_libraries(matrix_tests PRIVATE spamm_test_support GTest::gmock)
