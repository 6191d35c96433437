spamm_add_floor(ON studies cpu cuda SOURCES devices.cpp result_csv.cpp study_csv.cpp)
