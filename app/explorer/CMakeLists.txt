add_executable(spamm-explorer arguments.cpp main.cpp)
target_link_libraries(spamm-explorer PRIVATE spamm_ui spamm_arguments)
