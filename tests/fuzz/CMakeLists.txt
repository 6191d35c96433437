option(SPAMM_FUZZ "Link the libFuzzer targets; the fuzz preset sets the compiler and its flags" OFF)

# Always compiled, so that they keep up with the readers.
add_library(fuzz_support OBJECT fuzz_support.cpp)
target_link_libraries(fuzz_support PUBLIC spamm_compute)
foreach(reader matrix_market npy npz table)
    add_library(fuzz_${reader}_source OBJECT fuzz_${reader}.cpp)
    target_link_libraries(fuzz_${reader}_source PUBLIC spamm_compute)
    if(SPAMM_FUZZ)
        add_executable(fuzz_${reader})
        target_link_libraries(fuzz_${reader} PRIVATE fuzz_${reader}_source fuzz_support)
        target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
    endif()
endforeach()
