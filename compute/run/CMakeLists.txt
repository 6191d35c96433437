find_package(nlohmann_json REQUIRED)

spamm_add_floor(ON studies cpu cuda SOURCES
    command_text.cpp
    devices.cpp
    findings_json.cpp
    json_place.cpp
    option_values.cpp
    options.cpp
    preparation.cpp
    prepared.cpp
    read_options.cpp
    record.cpp
    record_file.cpp
    recorded_run.cpp
    request.cpp
    request_json.cpp
    run.cpp
    studies/advise.cpp
    studies/analyze.cpp
    studies/bench.cpp
    studies/conv.cpp
    studies/iterations.cpp
    studies/multiply.cpp
    studies/scale.cpp
    studies/shared.cpp
    studies/split.cpp
    studies/sweep.cpp
    studies/truncate.cpp
    study_list.cpp
    table.cpp
    widening.cpp)
set_property(SOURCE record_file.cpp PROPERTY COMPILE_DEFINITIONS SPAMM_VERSION="${PROJECT_VERSION}"
    SPAMM_CUDA_VERSION="$<$<BOOL:${SPAMM_CUDA}>:${CUDAToolkit_VERSION}>" SPAMM_HIGHWAY_VERSION="${hwy_VERSION}")
target_link_libraries(spamm_run PUBLIC nlohmann_json::nlohmann_json)
spamm_optimise_less(spamm_run 1)
