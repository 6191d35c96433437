target_sources(spamm_ui PRIVATE
    axes.cpp
    catalogue.cpp
    chart_setting.cpp
    comparison.cpp
    curve_figures.cpp
    iteration_figures.cpp
    map_figures.cpp
    pointing.cpp
    product_figures.cpp
    projection.cpp
    rank_figures.cpp
    scaling_figures.cpp
    space_figures.cpp
    speed_figures.cpp
    study_figures.cpp
    truncation_figures.cpp)
