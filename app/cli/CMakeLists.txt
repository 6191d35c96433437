find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

# What both programs need to read their arguments and to stop cleanly.
add_library(spamm_arguments STATIC interrupt.cpp options.cpp syntax.cpp)
target_link_libraries(spamm_arguments PUBLIC spamm_compute Threads::Threads PRIVATE CLI11::CLI11)
set_source_files_properties(syntax.cpp PROPERTIES COMPILE_DEFINITIONS SPAMM_VERSION="${PROJECT_VERSION}")

add_library(spamm_cli STATIC cli.cpp console.cpp convert.cpp study_command.cpp)
target_link_libraries(spamm_cli PUBLIC spamm_arguments)
spamm_compile_by_folder(spamm_cli)

add_executable(spamm main.cpp)
target_link_libraries(spamm PRIVATE spamm_cli)
spamm_optimise_less(spamm_arguments 1)
spamm_optimise_less(spamm_cli 1)
