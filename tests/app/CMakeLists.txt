find_package(nlohmann_json REQUIRED)

spamm_add_tests(cli_tests
    advice_test.cpp commands_test.cpp complex_test.cpp explain_test.cpp iterations_test.cpp
    process_test.cpp ranks_test.cpp records_test.cpp studies_test.cpp usage_test.cpp)
target_link_libraries(cli_tests PRIVATE spamm_cli spamm_test_files spamm_test_support nlohmann_json::nlohmann_json)
add_dependencies(cli_tests spamm)
spamm_optimise_less(cli_tests 0)
