spamm_add_tests(studies_tests conv_test.cpp devices_test.cpp measurement_test.cpp truncation_test.cpp)
target_link_libraries(studies_tests PRIVATE spamm_test_files spamm_test_support)
target_compile_definitions(studies_tests PRIVATE EXAMPLES="${PROJECT_SOURCE_DIR}/resources/examples")
