add_subdirectory(cli)
if(SPAMM_WINDOW)
    add_subdirectory(explorer)
endif()
