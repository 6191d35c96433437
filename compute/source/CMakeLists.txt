target_sources(spamm_compute PRIVATE dense_source.cpp generated_source.cpp generator_spec.cpp)
target_sources(spamm_compute PRIVATE compressed_rows.cpp sparse_source.cpp)
