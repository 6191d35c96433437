find_package(Python REQUIRED COMPONENTS Interpreter)

add_test(NAME Python.Module COMMAND Python::Interpreter -m pytest --quiet WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
# NumPy, PySCF and the engine each have their own threads, which must not spin while the others work.
set_tests_properties(Python.Module PROPERTIES TIMEOUT 300 ENVIRONMENT
    "OMP_WAIT_POLICY=passive;PYTHONPATH=${PROJECT_BINARY_DIR}/python;PYTHONPYCACHEPREFIX=${CMAKE_CURRENT_BINARY_DIR}/cache")
