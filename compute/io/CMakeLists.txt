find_package(ZLIB REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
# Debian's CMake package of libzip insists on its command-line tools, so look for the library itself.
find_path(ZIP_INCLUDE_DIR zip.h REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)

target_include_directories(spamm_compute SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR} ${ZIP_INCLUDE_DIR})
target_link_libraries(spamm_compute PRIVATE ZLIB::ZLIB ${ZIP_LIBRARY})
target_sources(spamm_compute PRIVATE
    byte_stream.cpp
    matrix_market.cpp
    matrix_market_head.cpp
    matrix_output.cpp
    matrix_writer.cpp
    npy.cpp
    npy_header.cpp
    npz.cpp
    number_text.cpp
    open_source.cpp
    output_file.cpp
    read_limits.cpp
    result_csv.cpp
    stored_array_source.cpp
    table_cells.cpp
    table_layout.cpp
    table_names.cpp
    text_reader.cpp
    text_table.cpp)
