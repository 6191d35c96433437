find_package(fmt REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(spamm_compute STATIC backend.cpp)
target_include_directories(spamm_compute PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_link_libraries(spamm_compute PUBLIC fmt::fmt PRIVATE OpenMP::OpenMP_CXX)

add_subdirectory(core)
add_subdirectory(source)
add_subdirectory(io)
add_subdirectory(analysis)
add_subdirectory(measure)
add_subdirectory(cpu)
add_subdirectory(cuda)
