spamm_add_floor(SOURCES memory.cpp norm.cpp parallel.cpp precision.cpp sort.cpp tile_size.cpp)
target_link_libraries(spamm_core PUBLIC fmt::fmt PRIVATE hwy::hwy_contrib)
