target_sources(spamm_ui PRIVATE
    appearance.cpp
    common.cpp
    cut_bar.cpp
    export_dialog.cpp
    figure_gestures.cpp
    figure_panel.cpp
    figure_view.cpp
    generator_form.cpp
    notice_banner.cpp
    number_field.cpp
    pin_list.cpp
    range_dialog.cpp
    read_options_dialog.cpp
    settings_panel.cpp
    source_editor.cpp
    status_line.cpp
    summary_bar.cpp)
