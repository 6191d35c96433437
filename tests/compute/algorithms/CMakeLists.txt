spamm_add_tests(algorithms_tests
    density_check_test.cpp hard_cases_test.cpp iteration_test.cpp promise_hunt_test.cpp reordering_test.cpp)
target_link_libraries(algorithms_tests PRIVATE spamm_test_files spamm_test_support)
