find_package(Eigen3 REQUIRED NO_MODULE)

add_library(spamm_test_support STATIC eigenproblems.cpp matrices.cpp reference.cpp test_data.cpp thread_ranks.cpp
    tile_comparison.cpp)
spamm_compile_by_folder(spamm_test_support)
target_link_libraries(spamm_test_support PUBLIC spamm_compute GTest::gtest PRIVATE Eigen3::Eigen)

spamm_add_tests(support_tests reference_test.cpp)
target_link_libraries(support_tests PRIVATE spamm_test_support)
