add_executable(spamm-benchmarks main.cpp analysis_speed.cpp memory_use.cpp product_speed.cpp)
target_link_libraries(spamm-benchmarks PRIVATE spamm_compute)
target_compile_definitions(spamm-benchmarks PRIVATE
    SPAMM_WATER="${PROJECT_SOURCE_DIR}/resources/examples/water144-density.mtx.gz")
if(SPAMM_CUDA)
    target_sources(spamm-benchmarks PRIVATE device_memory_use.cpp)
    target_link_libraries(spamm-benchmarks PRIVATE CUDA::cudart_static)
    target_compile_definitions(spamm-benchmarks PRIVATE SPAMM_CUDA)
endif()
