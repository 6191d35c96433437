spamm_add_floor(ON matrix SOURCES analysis.cpp cut.cpp product_index.cpp)
