add_executable(spamm-mpi main.cpp)
target_link_libraries(spamm-mpi PRIVATE spamm_cli spamm_mpi_transport)
