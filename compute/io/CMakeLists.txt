find_package(ZLIB REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
find_package(LibArchive REQUIRED)
find_path(MATIO_INCLUDE_DIR matio.h REQUIRED)
find_library(MATIO_LIBRARY matio REQUIRED)
# CMake's module for HDF5 needs a C compiler enabled, and conda-forge has no pkg-config file for it.
find_path(HDF5_INCLUDE_DIR hdf5.h PATH_SUFFIXES hdf5/serial REQUIRED)
find_library(HDF5_LIBRARY NAMES hdf5_serial hdf5 NAMES_PER_DIR REQUIRED)

spamm_add_floor(ON matrix SOURCES
    archive_reader.cpp
    archive_writer.cpp
    array_slice.cpp
    byte_stream.cpp
    map_file.cpp
    matrix_market.cpp
    matrix_market_head.cpp
    matrix_output.cpp
    matrix_writer.cpp
    npy.cpp
    npy_elements.cpp
    npy_header.cpp
    number_text.cpp
    open_source.cpp
    output_file.cpp
    read_limits.cpp
    readers/archives.cpp
    readers/column_blocks.cpp
    readers/dftb.cpp
    readers/elsi.cpp
    readers/flattened.cpp
    readers/hdf5.cpp
    readers/hdf5_dataset.cpp
    readers/hdf5_handle.cpp
    readers/hdf5_objects.cpp
    readers/hdf5_storage.cpp
    readers/hessian.cpp
    readers/matlab.cpp
    readers/matlab_arrays.cpp
    readers/matlab_hdf5.cpp
    readers/matlab_integrity.cpp
    readers/matrix_choice.cpp
    readers/numpy.cpp
    readers/octave.cpp
    readers/reader.cpp
    readers/size_line.cpp
    readers/table.cpp
    readers/triplets.cpp
    readers/unreadable.cpp
    scipy_blocks.cpp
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
target_include_directories(spamm_io SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR} ${MATIO_INCLUDE_DIR} ${HDF5_INCLUDE_DIR})
target_link_libraries(spamm_io PRIVATE ZLIB::ZLIB LibArchive::LibArchive ${MATIO_LIBRARY} ${HDF5_LIBRARY})
