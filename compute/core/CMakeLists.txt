target_sources(spamm_compute PRIVATE norm.cpp parallel.cpp precision.cpp tile_size.cpp)
