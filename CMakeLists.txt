cmake_minimum_required(VERSION 3.25)
project(SpammExplorer VERSION 0.1.0 LANGUAGES CXX
    DESCRIPTION "Explore how much of a matrix product SpAMM can skip, at what error, for what gain")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(Gpus)

option(SPAMM_WINDOW "Build spamm-explorer, which needs Qt" ON)
option(SPAMM_PYTHON "Build the Python module, which needs nanobind" OFF)
option(SPAMM_TESTS "Build the tests" ON)
option(SPAMM_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

if(SPAMM_CUDA)
    enable_language(CUDA)
    # Debian 12's CMake 3.25.1 does not know that nvcc has C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA_STANDARD 20)
    find_package(CUDAToolkit ${oldestCuda} REQUIRED)
endif()

include(cmake/Optimisation.cmake)
include(cmake/Warnings.cmake)

add_subdirectory(compute)
if(SKBUILD)
    # pip wants the module alone, so it needs none of the packages that the rest does.
    return()
endif()
if(SPAMM_WINDOW)
    add_subdirectory(ui)
endif()
add_subdirectory(app)
if(SPAMM_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
include(cmake/Install.cmake)
