find_package(ZLIB REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
find_package(LibArchive REQUIRED)
# CMake's module for HDF5 needs a C compiler enabled, and conda-forge has no pkg-config file for it.
find_path(HDF5_INCLUDE_DIR hdf5.h PATH_SUFFIXES hdf5/serial REQUIRED)
find_library(HDF5_LIBRARY NAMES hdf5_serial hdf5 NAMES_PER_DIR REQUIRED)

spamm_add_layer(ON sources)
set(cells ${PROJECT_SOURCE_DIR}/resources/cells.npz)
set_source_files_properties(built_in_cell.cpp PROPERTIES
    COMPILE_DEFINITIONS SPAMM_CELLS="${cells}" OBJECT_DEPENDS ${cells})
target_include_directories(spamm_io SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR} ${HDF5_INCLUDE_DIR})
target_link_libraries(spamm_io PRIVATE
    ZLIB::ZLIB LibArchive::LibArchive nlohmann_json::nlohmann_json ${HDF5_LIBRARY})
