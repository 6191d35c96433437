target_sources(spamm_ui PRIVATE
    computations.cpp
    exploration.cpp
    exploration_iteration.cpp
    exploration_jobs.cpp
    exploration_records.cpp
    exploration_requests.cpp
    file_names.cpp
    iteration.cpp
    measuring_steps.cpp
    results.cpp
    settings.cpp
    state.cpp
    tile_map.cpp
    timings.cpp
    worker.cpp)
