spamm_add_tests(studies_tests
    baseline_test.cpp conv_test.cpp devices_test.cpp error_aim_test.cpp measurement_test.cpp room_test.cpp
    truncation_test.cpp)
target_link_libraries(studies_tests PRIVATE spamm_test_support)
