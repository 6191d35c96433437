target_sources(spamm_compute PRIVATE footprint.cpp measurement.cpp)
