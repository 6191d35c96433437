find_package(OpenMP REQUIRED COMPONENTS CXX)

spamm_add_tests(core_tests huge_pages_test.cpp memory_test.cpp numbers_test.cpp parallel_test.cpp sort_test.cpp)
target_link_libraries(core_tests PRIVATE spamm_test_files OpenMP::OpenMP_CXX)
