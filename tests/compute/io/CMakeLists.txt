find_package(ZLIB REQUIRED)

add_library(spamm_test_files STATIC scratch_folder.cpp)
target_link_libraries(spamm_test_files PUBLIC spamm_compute GTest::gmock)

spamm_add_tests(io_tests
    box_test.cpp
    complex_test.cpp
    containers_test.cpp
    elsi_test.cpp
    gzip_test.cpp
    hdf5_test.cpp
    matrix_market_test.cpp
    numpy_test.cpp
    output_file_test.cpp
    program_text_test.cpp
    round_trip_test.cpp
    row_part_test.cpp
    scipy_sparse_test.cpp
    slices_test.cpp
    structure_test.cpp
    text_reader_test.cpp
    text_table_test.cpp)
target_link_libraries(io_tests PRIVATE spamm_test_files spamm_test_support ZLIB::ZLIB)
spamm_optimise_less(io_tests 0)
