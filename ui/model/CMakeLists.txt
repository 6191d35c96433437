target_sources(spamm_ui PRIVATE
    computations.cpp
    exploration.cpp
    exploration_jobs.cpp
    loader.cpp
    results.cpp
    settings.cpp
    state.cpp
    worker.cpp)
