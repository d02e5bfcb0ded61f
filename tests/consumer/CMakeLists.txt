# A C++ project that knows culprit only as an installed package.
cmake_minimum_required(VERSION 3.20)
project(consumer LANGUAGES CXX)

find_package(culprit 0.1 REQUIRED)
add_executable(mid ../../examples/mid.c)
set_source_files_properties(../../examples/mid.c PROPERTIES LANGUAGE CXX)
target_link_libraries(mid PRIVATE culprit::culprit)
