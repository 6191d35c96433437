target_sources(spamm_ui PRIVATE
    canvas.cpp
    legend.cpp
    map_image.cpp
    map_painter.cpp
    marks.cpp
    overlay.cpp
    page.cpp
    polylines.cpp
    theme.cpp
    ticks.cpp)
