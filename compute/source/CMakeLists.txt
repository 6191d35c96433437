target_sources(spamm_compute PRIVATE
    compressed_rows.cpp dense_source.cpp generated_source.cpp generator_spec.cpp sparse_source.cpp)
target_link_libraries(spamm_compute PRIVATE hwy::hwy_contrib)
