# What the languages share.
spamm_add_layer(ON solvers EXCEPT "^(mpi/|python/|spamm)")
target_include_directories(spamm_api PUBLIC include)

# The engine for C++ and C: two headers, and a shared library that exports nothing else of ours.
add_library(spamm_engine SHARED spamm.cpp spamm_c.cpp)
add_library(Spamm::engine ALIAS spamm_engine)
# SOVERSION rises when a program must be compiled again, as it must when a struct of spamm.h grows.
set_target_properties(spamm_engine PROPERTIES
    OUTPUT_NAME spamm EXPORT_NAME engine SOVERSION 1
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_sources(spamm_engine PUBLIC FILE_SET HEADERS BASE_DIRS include
    FILES include/spamm/spamm.h include/spamm/spamm_c.h)
target_compile_features(spamm_engine INTERFACE cxx_std_17)
target_link_libraries(spamm_engine PRIVATE spamm_api)
target_link_options(spamm_engine PRIVATE LINKER:--exclude-libs,ALL)

# A compiled Fortran module suits one compiler only, so it joins the sources of the program that links this.
add_library(spamm_fortran INTERFACE)
set_target_properties(spamm_fortran PROPERTIES EXPORT_NAME fortran)
target_sources(spamm_fortran INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/spamm/spamm.f90>)
target_link_libraries(spamm_fortran INTERFACE spamm_engine)

if(MPI_CXX_FOUND)
    add_subdirectory(mpi)
endif()
if(SPAMM_PYTHON)
    add_subdirectory(python)
endif()
