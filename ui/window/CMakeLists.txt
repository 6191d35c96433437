target_sources(spamm_ui PRIVATE
    documents.cpp
    exporter.cpp
    help.cpp
    main_window.cpp
    menus.cpp
    waiting.cpp)
