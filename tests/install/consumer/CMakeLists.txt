cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES CXX)

find_package(Spamm 0.1 REQUIRED)
add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE Spamm::engine)
