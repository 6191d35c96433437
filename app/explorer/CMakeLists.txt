add_executable(spamm-explorer arguments.cpp main.cpp)
target_link_libraries(spamm-explorer PRIVATE spamm_ui spamm_arguments)

add_executable(spamm-stall-bench stall_bench.cpp stall_meter.cpp)
target_link_libraries(spamm-stall-bench PRIVATE spamm_ui spamm_arguments)
