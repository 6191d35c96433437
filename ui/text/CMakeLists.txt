target_sources(spamm_ui PRIVATE
    answer.cpp
    command.cpp
    iteration_text.cpp
    number_text.cpp
    study_text.cpp
    summary.cpp)
