find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# What both programs need to read their arguments.
add_library(spamm_arguments STATIC options.cpp syntax.cpp)
target_link_libraries(spamm_arguments PUBLIC spamm_compute PRIVATE CLI11::CLI11)
set_source_files_properties(syntax.cpp PROPERTIES COMPILE_DEFINITIONS SPAMM_VERSION="${PROJECT_VERSION}")

add_library(spamm_cli STATIC
    analyze.cpp
    bench.cpp
    cli.cpp
    console.cpp
    conv.cpp
    convert.cpp
    cut_report.cpp
    interrupt.cpp
    multiply.cpp
    product_options.cpp
    report.cpp
    split.cpp
    study_options.cpp
    sweep.cpp
    truncate.cpp)
target_link_libraries(spamm_cli PUBLIC spamm_arguments Threads::Threads PRIVATE nlohmann_json::nlohmann_json)

add_executable(spamm main.cpp)
target_link_libraries(spamm PRIVATE spamm_cli)
