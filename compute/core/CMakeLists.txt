spamm_add_layer()
target_link_libraries(spamm_core PUBLIC fmt::fmt PRIVATE hwy::hwy_contrib ${CMAKE_DL_LIBS})
