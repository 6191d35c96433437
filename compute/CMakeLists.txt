find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# Makes the current folder the library spamm_<folder>. Its include path holds links to its own folder and to those of
# the floors that it stands on, so an include from any other floor does not compile.
function(spamm_add_floor)
    cmake_parse_arguments(PARSE_ARGV 0 floor "" "" "ON;SOURCES")
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
    set(includes ${PROJECT_BINARY_DIR}/floors/${name})
    file(MAKE_DIRECTORY ${includes}/compute)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${includes}/compute/${name} SYMBOLIC)
    list(TRANSFORM floor_ON PREPEND spamm_)
    add_library(spamm_${name} STATIC ${floor_SOURCES})
    spamm_compile_by_folder(spamm_${name})
    target_include_directories(spamm_${name} PUBLIC ${includes})
    target_link_libraries(spamm_${name} PUBLIC ${floor_ON} PRIVATE OpenMP::OpenMP_CXX)
endfunction()

foreach(floor core matrix analysis io cpu cuda algorithms studies run bindings)
    add_subdirectory(${floor})
endforeach()

# The whole engine, for the programs and the tests.
add_library(spamm_compute INTERFACE)
target_include_directories(spamm_compute INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(spamm_compute INTERFACE spamm_run)
