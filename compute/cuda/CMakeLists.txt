if(NOT SPAMM_CUDA)
    spamm_add_layer(ON device EXCEPT .)
    target_sources(spamm_cuda PRIVATE cuda_absent.cpp)
    return()
endif()

spamm_add_layer(ON device EXCEPT "cuda_absent|hopper/.*cu$")
target_sources(spamm_cuda PRIVATE $<TARGET_OBJECTS:spamm_hopper>)
target_link_libraries(spamm_cuda PRIVATE CUDA::cudart_static)

# The driver, cuBLAS, cuSOLVER and cuSPARSE are loaded when they are first needed, so only their folder is linked.
target_link_options(spamm_cuda INTERFACE LINKER:-rpath,$<TARGET_FILE_DIR:CUDA::cublas>)

# These use instructions that only Hopper has, and are only ever started there.
add_library(spamm_hopper OBJECT
    kernels/hopper/fp64_product.cu kernels/hopper/half_product.cu kernels/hopper/correction.cu
    kernels/hopper/slice_product.cu kernels/hopper/small_product.cu kernels/hopper/split_product.cu
    kernels/hopper/tf32_product.cu)
if(SPAMM_GPUS STREQUAL "all" OR 90a-real IN_LIST CMAKE_CUDA_ARCHITECTURES)
    set_target_properties(spamm_hopper PROPERTIES CUDA_ARCHITECTURES 90a-real)
else()
    # They have to link, but need no machine code.
    set_target_properties(spamm_hopper PROPERTIES CUDA_ARCHITECTURES 90a-virtual)
endif()
set_property(TARGET spamm_hopper PROPERTY CUDA_COMPILER_LAUNCHER
    ${PROJECT_SOURCE_DIR}/cmake/refuse-serialised-wgmma ${CMAKE_CUDA_COMPILER_LAUNCHER})
target_include_directories(spamm_hopper PRIVATE $<TARGET_PROPERTY:spamm_cuda,INTERFACE_INCLUDE_DIRECTORIES>)
