option(SPAMM_UNITY_BUILD "Compile the C++ sources of each folder as one" ON)
option(SPAMM_LINT "Configure for clang-tidy, with the headers of other libraries precompiled" OFF)

# Most of a compiler's time goes into the headers, so it reads them once for each folder. File-local names must
# therefore differ within a folder. The linter reads each source by itself, and saves that time by precompiling the
# standard headers and those that are given here.
function(spamm_compile_by_folder target)
    if(SPAMM_LINT)
        set(headers <algorithm> <chrono> <cmath> <filesystem> <functional> <memory> <mutex> <numeric> <ranges>
            <stop_token> <fmt/format.h> ${ARGN})
        list(TRANSFORM headers REPLACE "<(.+)>" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
        target_precompile_headers(${target} PRIVATE ${headers})
        return()
    endif()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${SPAMM_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
    get_property(sources TARGET ${target} PROPERTY SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source ${sources})
        cmake_path(ABSOLUTE_PATH source)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(GET folder FILENAME group)
        set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
    endforeach()
endfunction()

# Most of the build's time would go into optimising code that only waits for the user or the engine.
function(spamm_optimise_less target level)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O${level}>)
endfunction()

# For those sources of such a target that loop over the cells of maps.
function(spamm_optimise_fully)
    set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
    # A header that was precompiled at another level does not fit.
    set_property(SOURCE ${ARGN} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
endfunction()
