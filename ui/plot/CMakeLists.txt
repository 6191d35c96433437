target_sources(spamm_ui PRIVATE
    canvas.cpp
    cloud_image.cpp
    cloud_painter.cpp
    legend.cpp
    map_image.cpp
    map_painter.cpp
    marks.cpp
    overlay.cpp
    page.cpp
    phase_strip.cpp
    polylines.cpp
    theme.cpp
    ticks.cpp
    wrapping.cpp)
