# The test programs, and the library itself, strict and under the sanitizers.
cmake_minimum_required(VERSION 3.21)
project(inputd_tests LANGUAGES C)

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_options(-g -Wall -Wextra -pedantic -Wconversion -Wshadow -Werror ${sanitizers})
add_link_options(${sanitizers})

set(library ${PROJECT_SOURCE_DIR}/../../../clients/c)
set(INPUTD_EXAMPLE ON)
add_subdirectory(${library} inputd)

add_library(harness STATIC harness.c)
target_link_libraries(harness PUBLIC inputd::inputd)

foreach(program driver simulated codec forking)
  add_executable(${program} ${program}.c)
  target_link_libraries(${program} PRIVATE harness)
endforeach()
target_include_directories(simulated PRIVATE ${library}/src)
target_include_directories(codec PRIVATE ${library}/src)
