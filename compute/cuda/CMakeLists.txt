if(NOT SPAMM_CUDA)
    spamm_add_floor(ON matrix SOURCES cuda_absent.cpp)
    return()
endif()

spamm_add_floor(ON matrix SOURCES
    awaiting.cpp cuda_dense_product.cpp cuda_device.cpp cuda_eigensolver.cpp cuda_product.cpp cuda_sparse_multiplier.cpp
    cuda_sums.cpp cuda_vectors.cpp cuda_workload.cpp device_source.cpp exact_comparison.cpp job_queue.cpp
    kernel_choice.cpp loading.cpp patch_index.cpp patch_matrix.cpp runtime.cpp
    cublas_library.cpp gpu_context.cpp
    kernels/compare.cu kernels/entries.cu kernels/finishing.cu kernels/group_listing.cu kernels/norms.cu
    kernels/ordering.cu kernels/sum_pattern.cu kernels/sums.cu kernels/vectors.cu kernels/weighing.cu
    kernels/workload.cu
    graded/arithmetic.cpp graded/built_matrix.cpp graded/graded_matrix.cpp graded/slabs.cpp
    kernels/graded/listing.cu kernels/graded/product.cu kernels/graded/tilewise.cu kernels/graded/vectors.cu
    kernels/hopper/tensor_map.cpp kernels/portable/curve.cu kernels/portable/product.cu
    kernels/portable/wide_product.cu
    $<TARGET_OBJECTS:spamm_hopper>)
target_link_libraries(spamm_cuda PRIVATE CUDA::cudart_static)

# The driver, cuBLAS, cuSOLVER and cuSPARSE are loaded when they are first needed, so only their folder is linked.
target_link_options(spamm_cuda INTERFACE LINKER:-rpath,$<TARGET_FILE_DIR:CUDA::cublas>)

# For the arrays that callers own on a GPU.
target_sources(spamm_cuda PRIVATE array_operands.cpp array_product.cpp array_source.cpp gpu_arrays.cpp kernels/arrays.cu)

# These use instructions that only Hopper has, and are only ever started there.
add_library(spamm_hopper OBJECT
    kernels/hopper/fp64_product.cu kernels/hopper/half_product.cu kernels/hopper/mending.cu
    kernels/hopper/small_product.cu kernels/hopper/split_product.cu kernels/hopper/tf32_product.cu)
if(SPAMM_GPUS STREQUAL "all" OR 90a-real IN_LIST CMAKE_CUDA_ARCHITECTURES)
    set_target_properties(spamm_hopper PROPERTIES CUDA_ARCHITECTURES 90a-real)
else()
    # They have to link, but need no machine code.
    set_target_properties(spamm_hopper PROPERTIES CUDA_ARCHITECTURES 90a-virtual)
endif()
set_property(TARGET spamm_hopper PROPERTY CUDA_COMPILER_LAUNCHER
    ${PROJECT_SOURCE_DIR}/cmake/refuse-serialised-wgmma ${CMAKE_CUDA_COMPILER_LAUNCHER})
target_include_directories(spamm_hopper PRIVATE $<TARGET_PROPERTY:spamm_cuda,INTERFACE_INCLUDE_DIRECTORIES>)
