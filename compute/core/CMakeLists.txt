spamm_add_floor(SOURCES memory.cpp norm.cpp parallel.cpp precision.cpp shared_library.cpp sort.cpp tile_size.cpp)
target_link_libraries(spamm_core PUBLIC fmt::fmt PRIVATE hwy::hwy_contrib ${CMAKE_DL_LIBS})
