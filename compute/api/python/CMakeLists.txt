find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(spamm_python NB_SUPPRESS_WARNINGS NB_DOMAIN spamm engine.cpp engine_call.cpp ranks.cpp)
set_target_properties(nanobind-static PROPERTIES COMPILE_OPTIONS -fno-strict-aliasing)
target_link_libraries(spamm_python PRIVATE spamm_api)
target_link_options(spamm_python PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(spamm_python PRIVATE SPAMM_VERSION="${PROJECT_VERSION}")

# With links to the Python files beside it, the module can be imported from the build: PYTHONPATH=build/python.
set(package ${PROJECT_BINARY_DIR}/python/spamm)
set_target_properties(spamm_python PROPERTIES
    OUTPUT_NAME _engine LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
file(MAKE_DIRECTORY ${package})
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/spamm spamm/*.py*)
foreach(name ${files})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/spamm/${name} ${package}/${name} SYMBOLIC)
endforeach()

install(TARGETS spamm_python LIBRARY DESTINATION spamm COMPONENT python EXCLUDE_FROM_ALL)
