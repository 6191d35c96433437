# DBCSR's own CMake package asks for a Fortran compiler, which its C interface does not need.
# Both sides run on the MPI that DBCSR was built with.
add_executable(spamm-dbcsr main.cpp dbcsr_square.cpp ${PROJECT_SOURCE_DIR}/compute/api/mpi/mpi_transport.cpp)
target_include_directories(spamm-dbcsr SYSTEM PRIVATE ${SPAMM_DBCSR}/include)
target_link_libraries(spamm-dbcsr PRIVATE spamm_meters ${SPAMM_DBCSR}/lib/libdbcsr_c.so ${SPAMM_DBCSR}/lib/libmpi.so)

# DBCSR runs on its own OpenBLAS and C++ library, which are newer than the system's.
target_link_options(spamm-dbcsr PRIVATE LINKER:-rpath,${SPAMM_DBCSR}/lib LINKER:--allow-shlib-undefined)
