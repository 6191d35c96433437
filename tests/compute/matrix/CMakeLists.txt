spamm_add_tests(matrix_tests
    analysis_test.cpp
    error_aim_test.cpp
    max_error_test.cpp
    measurement_test.cpp
    product_index_test.cpp
    reordering_test.cpp
    room_test.cpp)
target_link_libraries(matrix_tests PRIVATE spamm_test_files spamm_test_support)
