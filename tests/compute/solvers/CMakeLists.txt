spamm_add_tests(solvers_tests
    density_check_test.cpp hard_cases_test.cpp iteration_test.cpp promise_hunt_test.cpp solver_hunt_test.cpp
    solver_test.cpp)
target_link_libraries(solvers_tests PRIVATE spamm_test_files spamm_test_support)
