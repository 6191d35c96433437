add_library(spamm_meters STATIC meters.cpp)
target_link_libraries(spamm_meters PUBLIC spamm_compute)

add_executable(spamm-benchmarks main.cpp analysis_speed.cpp memory_use.cpp product_speed.cpp scaling.cpp
    water_speed.cpp)
spamm_compile_by_folder(spamm-benchmarks)
target_link_libraries(spamm-benchmarks PRIVATE spamm_meters)
target_compile_definitions(spamm-benchmarks PRIVATE
    SPAMM_WATER="${PROJECT_SOURCE_DIR}/resources/examples/water144-density.mtx.gz")
if(SPAMM_CUDA)
    target_sources(spamm-benchmarks PRIVATE device_memory_use.cpp)
    target_link_libraries(spamm-benchmarks PRIVATE CUDA::cudart_static)
    target_compile_definitions(spamm-benchmarks PRIVATE SPAMM_CUDA)
endif()

add_executable(spamm-chain chain_speed.cpp)
target_link_libraries(spamm-chain PRIVATE spamm_compute)

set(SPAMM_DBCSR "" CACHE PATH "The prefix of DBCSR and its MPI, such as a conda environment, to build spamm-dbcsr")
if(SPAMM_DBCSR)
    add_subdirectory(dbcsr)
endif()
