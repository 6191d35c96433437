find_package(Eigen3 REQUIRED NO_MODULE)

spamm_add_floor(ON analysis SOURCES
    band_edges.cpp density.cpp density_check.cpp equilibration.cpp frontier.cpp inverse_root.cpp lanczos.cpp pencil.cpp
    probes.cpp purification.cpp root_finder.cpp spectrum.cpp step_filter.cpp stepper.cpp strictness.cpp
    fiedler_vector.cpp magnitude_graph.cpp reordering.cpp spectral_order.cpp)
target_link_libraries(spamm_algorithms PRIVATE Eigen3::Eigen)
