# Most of the build's time would go into optimising code that only waits for the user or the engine.
function(spamm_optimise_less target level)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O${level}>)
endfunction()

# For those sources of such a target that loop over the cells of maps.
function(spamm_optimise_fully)
    set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
    # GCC 12 crashes on a header that was precompiled at another level.
    set_property(SOURCE ${ARGN} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
endfunction()
