target_sources(spamm_ui PRIVATE
    chart_csv.cpp
    curves_json.cpp
    examples.cpp
    json_fields.cpp
    outputs.cpp
    session_file.cpp
    studies_json.cpp)
