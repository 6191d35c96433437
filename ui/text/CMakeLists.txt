target_sources(spamm_ui PRIVATE
    command.cpp
    iteration_text.cpp
    number_text.cpp
    study_text.cpp
    summary.cpp)
