find_package(ZLIB REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
# Debian's CMake package of libzip insists on its command-line tools, so look for the library itself.
find_path(ZIP_INCLUDE_DIR zip.h REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)

spamm_add_floor(ON matrix SOURCES
    byte_stream.cpp
    map_file.cpp
    matrix_market.cpp
    matrix_market_head.cpp
    matrix_output.cpp
    matrix_writer.cpp
    npy.cpp
    npy_elements.cpp
    npy_header.cpp
    npz.cpp
    number_text.cpp
    open_source.cpp
    output_file.cpp
    read_limits.cpp
    scipy_sparse.cpp
    sparse_writer.cpp
    stored_array_source.cpp
    table_cells.cpp
    table_layout.cpp
    table_names.cpp
    text_reader.cpp
    text_table.cpp
    water_cell.cpp
    zip_reader.cpp
    zip_writer.cpp)
set(waterCell ${PROJECT_SOURCE_DIR}/resources/water32-cell.npz)
set_source_files_properties(water_cell.cpp PROPERTIES
    COMPILE_DEFINITIONS SPAMM_WATER_CELL="${waterCell}" OBJECT_DEPENDS ${waterCell})
target_include_directories(spamm_io SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR} ${ZIP_INCLUDE_DIR})
target_link_libraries(spamm_io PRIVATE ZLIB::ZLIB ${ZIP_LIBRARY})
