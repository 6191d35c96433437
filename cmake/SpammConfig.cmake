include(${CMAKE_CURRENT_LIST_DIR}/SpammEngine.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/SpammMpi.cmake OPTIONAL)
