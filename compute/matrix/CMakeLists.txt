find_package(Eigen3 REQUIRED NO_MODULE)

spamm_add_layer(ON cpu cuda mpi io)
target_link_libraries(spamm_matrix PRIVATE Eigen3::Eigen hwy::hwy_contrib)
