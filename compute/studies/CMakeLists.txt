find_package(Eigen3 REQUIRED NO_MODULE)
find_package(spectra REQUIRED)

target_sources(spamm_compute PRIVATE
    conv_layer.cpp
    device_split.cpp
    fiedler_vector.cpp
    im2col_source.cpp
    magnitude_graph.cpp
    multi_device.cpp
    nonzero_rows.cpp
    permuted_source.cpp
    reordering.cpp
    spectral_order.cpp
    study_csv.cpp
    tensor_source.cpp
    truncated_matrix.cpp
    truncation.cpp)
target_link_libraries(spamm_compute PRIVATE Eigen3::Eigen Spectra::Spectra)
