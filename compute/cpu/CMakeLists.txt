find_package(Eigen3 REQUIRED NO_MODULE)
find_package(OpenBLAS REQUIRED)

spamm_add_floor(ON matrix SOURCES
    chunk.cpp coarse_products.cpp
    cpu_device.cpp
    eigen_multiplier.cpp
    error_curve.cpp
    error_passes.cpp
    host_matrix.cpp
    host_vectors.cpp
    kernels.cpp
    lapack.cpp
    open_blas.cpp
    patch_sums.cpp
    patches.cpp
    product.cpp
    product_counter.cpp
    result_builder.cpp
    row_counter.cpp
    source_pass.cpp
    tile_matrix.cpp
    tile_sums.cpp)
# Highway includes this file once for each instruction set.
set_property(SOURCE kernels.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(spamm_cpu SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
target_link_libraries(spamm_cpu PRIVATE Eigen3::Eigen hwy::hwy ${OpenBLAS_LIBRARIES})
