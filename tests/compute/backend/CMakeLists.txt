find_package(hwy REQUIRED)

spamm_add_tests(backend_tests
    aim_test.cpp
    backend_fixture.cpp
    errors_test.cpp
    invariants_test.cpp
    maps_test.cpp
    measurement_test.cpp
    mixed_test.cpp
    options_test.cpp
    product_test.cpp
    reading_test.cpp
    sparse_test.cpp
    studies_test.cpp
    sums_test.cpp)
target_link_libraries(backend_tests PRIVATE spamm_test_support hwy::hwy)
