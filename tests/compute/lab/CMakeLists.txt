spamm_add_tests(lab_tests
    baseline_test.cpp conv_test.cpp device_split_test.cpp preparation_test.cpp report_test.cpp request_test.cpp
    table_test.cpp truncation_test.cpp)
target_link_libraries(lab_tests PRIVATE spamm_test_files spamm_test_support)
