target_sources(spamm_compute PRIVATE analysis.cpp cut.cpp product_index.cpp)
