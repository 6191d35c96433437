target_sources(spamm_ui PRIVATE
    chart_csv.cpp
    examples.cpp
    outputs.cpp
    pins_json.cpp
    report.cpp
    session_file.cpp
    view_json.cpp)
