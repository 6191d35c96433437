spamm_add_floor(ON matrix SOURCES analysis.cpp cut.cpp product_index.cpp sorted_norms.cpp)
target_link_libraries(spamm_analysis PRIVATE hwy::hwy_contrib)
