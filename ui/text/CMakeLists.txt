target_sources(spamm_ui PRIVATE
    number_text.cpp
    summary.cpp)
