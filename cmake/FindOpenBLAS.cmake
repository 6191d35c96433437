# Sets OpenBLAS_INCLUDE_DIRS and OpenBLAS_LIBRARIES, to the build for OpenMP where there are several: only that one
# shares its threads with our own loops. OpenBLAS's CMake package would name the distribution's default instead.
find_path(OpenBLAS_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas-openmp openblas)
find_library(OpenBLAS_LIBRARY NAMES openblaso openblas NAMES_PER_DIR PATH_SUFFIXES openblas-openmp)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(OpenBLAS REQUIRED_VARS OpenBLAS_LIBRARY OpenBLAS_INCLUDE_DIR)
set(OpenBLAS_INCLUDE_DIRS ${OpenBLAS_INCLUDE_DIR})
set(OpenBLAS_LIBRARIES ${OpenBLAS_LIBRARY})
