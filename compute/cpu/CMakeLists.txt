find_package(Eigen3 REQUIRED NO_MODULE)
find_package(OpenBLAS REQUIRED)

spamm_add_layer(ON device)
# Highway includes this file once for each instruction set.
set_property(SOURCE kernels.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(spamm_cpu SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
# OpenBLAS is loaded when it is first needed, so only its folder is linked.
cmake_path(GET OpenBLAS_LIBRARIES PARENT_PATH openBlasFolder)
cmake_path(GET OpenBLAS_LIBRARIES STEM openBlasName)
target_link_options(spamm_cpu INTERFACE LINKER:-rpath,${openBlasFolder})
set_property(SOURCE baselines/open_blas_library.cpp PROPERTY COMPILE_DEFINITIONS SPAMM_OPENBLAS="${openBlasName}")
target_link_libraries(spamm_cpu PRIVATE Eigen3::Eigen hwy::hwy)
