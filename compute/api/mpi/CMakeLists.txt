# The only code that calls MPI, which spamm-mpi shares.
add_library(spamm_mpi_transport STATIC mpi_transport.cpp)
target_include_directories(spamm_mpi_transport PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(spamm_mpi_transport PUBLIC MPI::MPI_CXX)

add_library(spamm_engine_mpi SHARED spamm_mpi.cpp)
add_library(Spamm::mpi ALIAS spamm_engine_mpi)
set_target_properties(spamm_engine_mpi PROPERTIES
    OUTPUT_NAME spamm_mpi EXPORT_NAME mpi SOVERSION 1 CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_sources(spamm_engine_mpi PUBLIC FILE_SET HEADERS BASE_DIRS ../include FILES ../include/spamm/spamm_mpi.h)
target_link_libraries(spamm_engine_mpi PUBLIC spamm_engine PRIVATE spamm_mpi_transport)
target_link_options(spamm_engine_mpi PRIVATE LINKER:--exclude-libs,ALL)
