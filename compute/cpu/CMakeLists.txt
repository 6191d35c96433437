find_package(Eigen3 REQUIRED NO_MODULE)
find_package(OpenBLAS REQUIRED)

spamm_add_floor(ON matrix SOURCES
    cpu_device.cpp
    cpu_multiplier.cpp
    cpu_sparse_multiplier.cpp
    host_matrix.cpp
    input_matrix.cpp
    kernels.cpp
    open_blas.cpp
    patch_product.cpp
    patch_sums.cpp
    reference_product.cpp
    source_pass.cpp)
target_include_directories(spamm_cpu SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
target_link_libraries(spamm_cpu PRIVATE Eigen3::Eigen hwy::hwy ${OpenBLAS_LIBRARIES})
