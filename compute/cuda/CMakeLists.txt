if(NOT SPAMM_CUDA)
    spamm_add_floor(ON matrix SOURCES cuda_absent.cpp)
    return()
endif()

# These use instructions that only Hopper has, and are only ever started there.
add_library(spamm_hopper OBJECT
    kernels/hopper/fp64_product.cu kernels/hopper/half_product.cu
    kernels/hopper/split_product.cu kernels/hopper/tf32_product.cu)
set_target_properties(spamm_hopper PROPERTIES CUDA_ARCHITECTURES 90a-real)
target_include_directories(spamm_hopper PRIVATE ${PROJECT_SOURCE_DIR})

target_sources(spamm_compute PRIVATE
    blas.cpp cuda_backend.cpp cuda_multiplier.cpp cuda_sparse_multiplier.cpp
    device_source.cpp exact_comparison.cpp kernel_choice.cpp
    job_queue.cpp rounding.cpp runtime.cpp
    kernels/compare.cu kernels/entries.cu kernels/norms.cu kernels/ordering.cu kernels/weighing.cu
    kernels/workload.cu
    kernels/hopper/tensor_map.cpp kernels/portable/curve.cu kernels/portable/product.cu
    $<TARGET_OBJECTS:spamm_hopper>)
target_link_libraries(spamm_compute PRIVATE CUDA::cudart_static CUDA::cublas CUDA::cusparse)
