# The engine for other programs: one header, and a shared library that exports nothing else of ours.
add_library(spamm_engine SHARED spamm.cpp)
add_library(Spamm::engine ALIAS spamm_engine)
set_target_properties(spamm_engine PROPERTIES
    OUTPUT_NAME spamm EXPORT_NAME engine VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_sources(spamm_engine PUBLIC FILE_SET HEADERS BASE_DIRS include FILES include/spamm/spamm.h)
target_compile_features(spamm_engine INTERFACE cxx_std_17)
target_link_libraries(spamm_engine PRIVATE spamm_run)
target_link_options(spamm_engine PRIVATE LINKER:--exclude-libs,ALL)
