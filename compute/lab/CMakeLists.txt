find_package(nlohmann_json REQUIRED)

spamm_add_layer(ON solvers)
set_property(SOURCE records/record_file.cpp PROPERTY COMPILE_DEFINITIONS SPAMM_VERSION="${PROJECT_VERSION}"
    SPAMM_CUDA_VERSION="$<$<BOOL:${SPAMM_CUDA}>:${CUDAToolkit_VERSION}>" SPAMM_HIGHWAY_VERSION="${hwy_VERSION}")
target_link_libraries(spamm_lab PUBLIC nlohmann_json::nlohmann_json)
