spamm_add_floor(ON matrix SOURCES
    analysis.cpp
    arithmetic_bands.cpp
    cut.cpp
    max_error_search.cpp
    product_index.cpp
    skipped_sums.cpp
    sorted_norms.cpp)
target_link_libraries(spamm_analysis PRIVATE hwy::hwy_contrib)
