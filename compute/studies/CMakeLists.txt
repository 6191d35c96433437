spamm_add_floor(ON algorithms io SOURCES
    benchmark.cpp
    conv_layer.cpp
    dealt_rows_source.cpp
    device_split.cpp
    iteration_sweep.cpp
    loaded_problem.cpp
    loaded_team.cpp
    measured_error.cpp
    measurement.cpp
    reference.cpp
    reference_guide.cpp
    sweep.cpp
    tensor_source.cpp
    tile_room.cpp
    timing.cpp
    truncated_matrix.cpp
    truncation.cpp)
