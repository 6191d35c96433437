find_package(Qt6 REQUIRED COMPONENTS Svg Test)

set(commonHeaders <QApplication> <QMainWindow> <QTest> <QTimer>)
spamm_add_tests(ui_tests
    advice_test.cpp
    cut_test.cpp
    desktop_test.cpp
    drawing_test.cpp
    export_test.cpp
    figure_samples.cpp
    findings_test.cpp
    history_test.cpp
    inside_test.cpp
    iteration_test.cpp
    jobs_test.cpp
    large_maps_test.cpp
    layer_test.cpp
    main.cpp
    maps_test.cpp
    measuring_test.cpp
    page_test.cpp
    program_test.cpp
    publishing_test.cpp
    records_test.cpp
    report_test.cpp
    scripted_device.cpp
    session_test.cpp
    space_test.cpp
    studies_test.cpp
    timings_test.cpp
    trouble_test.cpp
    window_fixture.cpp
    worker_test.cpp)
qt_add_resources(ui_tests test_data PREFIX / FILES data/session-v1.json)
target_link_libraries(ui_tests PRIVATE spamm_ui spamm_test_support Qt6::Svg Qt6::Test)
add_dependencies(ui_tests spamm spamm-explorer)
spamm_optimise_less(ui_tests 0)
