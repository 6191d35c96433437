find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport Svg)
find_package(QCustomPlotQt6 REQUIRED)
find_package(Threads REQUIRED)

add_library(spamm_ui STATIC ${PROJECT_SOURCE_DIR}/resources/resources.qrc)
set_target_properties(spamm_ui PROPERTIES AUTOMOC ON AUTORCC ON)
target_compile_definitions(spamm_ui PRIVATE SPAMM_VERSION="${PROJECT_VERSION}")
target_link_libraries(spamm_ui
    PUBLIC spamm_compute Qt6::Widgets Threads::Threads
    PRIVATE Qt6::PrintSupport Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)
spamm_optimise_less(spamm_ui 1)
spamm_optimise_fully(model/computations.cpp model/tile_map.cpp figures/projection.cpp figures/axes.cpp plot/cloud_image.cpp
    plot/map_image.cpp plot/theme.cpp)

# Each folder uses only those before it.
foreach(folder model text figures plot files widgets window)
    add_subdirectory(${folder})
endforeach()
spamm_compile_by_folder(spamm_ui <QPainter> <QTimer> <QWidget>)
