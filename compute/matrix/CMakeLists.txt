spamm_add_floor(ON core SOURCES
    compressed_rows.cpp
    dense_source.cpp
    device.cpp
    device_vectors.cpp
    generated_source.cpp
    generator_spec.cpp
    im2col_source.cpp
    nonzero_rows.cpp
    permuted_source.cpp
    sparse_source.cpp
    symmetry.cpp
    tile_pattern.cpp
    water_box.cpp
    water_spec.cpp)
