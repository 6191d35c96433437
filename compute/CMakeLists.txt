find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# Makes the sources in and below the current folder the library spamm_<folder>, but for those that match EXCEPT. Its
# include path holds links to its own folder and to those of the layers below it, so no other include compiles.
function(spamm_add_layer)
    cmake_parse_arguments(PARSE_ARGV 0 layer "" "EXCEPT" "ON")
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
    set(includes ${PROJECT_BINARY_DIR}/layers/${name})
    file(MAKE_DIRECTORY ${includes}/compute)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${includes}/compute/${name} SYMBOLIC)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cu)
    if(layer_EXCEPT)
        list(FILTER sources EXCLUDE REGEX ${layer_EXCEPT})
    endif()
    list(TRANSFORM layer_ON PREPEND spamm_)
    add_library(spamm_${name} STATIC)
    target_sources(spamm_${name} PRIVATE ${sources})
    spamm_compile_by_folder(spamm_${name})
    target_include_directories(spamm_${name} PUBLIC ${includes})
    target_link_libraries(spamm_${name} PUBLIC ${layer_ON} PRIVATE OpenMP::OpenMP_CXX)
endfunction()

foreach(layer core sources device io cpu cuda mpi matrix solvers lab api)
    add_subdirectory(${layer})
endforeach()

# The whole engine, for the programs and the tests.
add_library(spamm_compute INTERFACE)
target_include_directories(spamm_compute INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(spamm_compute INTERFACE spamm_lab)
