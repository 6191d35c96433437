find_package(Eigen3 REQUIRED NO_MODULE)

spamm_add_layer(ON matrix)
target_link_libraries(spamm_solvers PRIVATE Eigen3::Eigen)
