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
    record.cpp
    request.cpp
    request_json.cpp
    run.cpp
    studies/analyze.cpp
    studies/bench.cpp
    studies/conv.cpp
    studies/iterations.cpp
    studies/multiply.cpp
    studies/shared.cpp
    studies/split.cpp
    studies/sweep.cpp
    studies/truncate.cpp
    study_list.cpp
    table.cpp)
target_link_libraries(spamm_run PUBLIC nlohmann_json::nlohmann_json)
