find_package(Eigen3 REQUIRED NO_MODULE)

spamm_add_floor(ON analysis SOURCES fiedler_vector.cpp magnitude_graph.cpp reordering.cpp spectral_order.cpp)
target_link_libraries(spamm_algorithms PRIVATE Eigen3::Eigen)
