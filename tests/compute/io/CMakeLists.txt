find_package(ZLIB REQUIRED)

add_library(spamm_test_files STATIC scratch_folder.cpp)
target_link_libraries(spamm_test_files PUBLIC spamm_compute GTest::gmock)
target_compile_definitions(spamm_test_files PUBLIC IO_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

spamm_add_tests(io_tests
    gzip_test.cpp
    matrix_market_test.cpp
    numpy_test.cpp
    output_file_test.cpp
    round_trip_test.cpp
    sparse_source_test.cpp
    text_reader_test.cpp
    text_table_test.cpp)
target_link_libraries(io_tests PRIVATE spamm_test_files ZLIB::ZLIB)

# Few machines have a German locale installed, so compile one from the sources in the `locales` package.
find_program(LOCALEDEF localedef)
find_file(GERMAN_LOCALE_SOURCE de_DE PATHS /usr/share/i18n/locales)
set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
target_compile_definitions(io_tests PRIVATE IO_TEST_LOCALES="${locales}")
if(LOCALEDEF AND GERMAN_LOCALE_SOURCE)
    add_custom_command(OUTPUT ${locales}/de_DE.UTF-8/LC_NUMERIC
        COMMAND ${CMAKE_COMMAND} -E make_directory ${locales}
        COMMAND ${LOCALEDEF} -i de_DE -f UTF-8 ${locales}/de_DE.UTF-8)
    target_sources(io_tests PRIVATE ${locales}/de_DE.UTF-8/LC_NUMERIC)
endif()
