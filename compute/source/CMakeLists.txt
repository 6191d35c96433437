target_sources(spamm_compute PRIVATE dense_source.cpp generated_source.cpp generator_spec.cpp)
target_sources(spamm_compute PRIVATE sparse_source.cpp)
