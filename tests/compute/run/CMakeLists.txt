spamm_add_tests(run_tests preparation_test.cpp request_test.cpp table_test.cpp)
target_link_libraries(run_tests PRIVATE spamm_test_files)
