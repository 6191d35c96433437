spamm_add_tests(core_tests numbers_test.cpp parallel_test.cpp)
