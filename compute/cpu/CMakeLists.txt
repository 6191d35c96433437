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
    open_blas_library.cpp
    own_dense_product.cpp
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
# OpenBLAS is loaded when it is first needed, so only its folder is linked.
cmake_path(GET OpenBLAS_LIBRARIES PARENT_PATH openBlasFolder)
cmake_path(GET OpenBLAS_LIBRARIES STEM openBlasName)
target_link_options(spamm_cpu INTERFACE LINKER:-rpath,${openBlasFolder})
set_property(SOURCE open_blas_library.cpp PROPERTY COMPILE_DEFINITIONS SPAMM_OPENBLAS="${openBlasName}")
target_link_libraries(spamm_cpu PRIVATE Eigen3::Eigen hwy::hwy)
