spamm_add_floor(ON algorithms io SOURCES
    benchmark.cpp
    conv_layer.cpp
    device_split.cpp
    loaded_problem.cpp
    measured_error.cpp
    measurement.cpp
    reference.cpp
    sweep.cpp
    tensor_source.cpp
    tile_room.cpp
    truncated_matrix.cpp
    truncation.cpp)
