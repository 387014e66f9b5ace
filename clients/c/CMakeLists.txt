cmake_minimum_required(VERSION 3.21)
project(inputd VERSION 1.1.0 LANGUAGES C)

option(INPUTD_KEYS "Support keys, with libsodium" ON)
option(INPUTD_EXAMPLE "Build the example" ${PROJECT_IS_TOP_LEVEL})

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(inputd
  src/client.c src/commands.c src/config.c src/connection.c src/datagram.c src/environment.c
  src/inbox.c src/key.c src/keyboard.c src/lasting.c src/legend.c src/link.c src/message.c
  src/parts.c src/platform.c src/player.c src/prompts.c src/request.c src/sending.c src/status.c
  src/sync.c src/table.c src/text.c src/totals.c src/value.c src/view.c src/window.c src/writer.c)
add_library(inputd::inputd ALIAS inputd)
set_target_properties(inputd PROPERTIES
  C_STANDARD 99
  C_EXTENSIONS OFF
  C_VISIBILITY_PRESET hidden
  DEFINE_SYMBOL INPUTD_EXPORTS
  POSITION_INDEPENDENT_CODE ON
  PUBLIC_HEADER include/inputd.h
  SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(inputd PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# Only msgpack-c's headers are used, so there is nothing to link.
find_path(INPUTD_MSGPACK_INCLUDE_DIR msgpack/unpack_template.h)
if(NOT INPUTD_MSGPACK_INCLUDE_DIR)
  message(FATAL_ERROR "msgpack-c was not found. Install libmsgpack-dev or msgpack-c.")
endif()
target_include_directories(inputd SYSTEM PRIVATE ${INPUTD_MSGPACK_INCLUDE_DIR})

if(INPUTD_KEYS)
  find_path(INPUTD_SODIUM_INCLUDE_DIR sodium.h)
  find_library(INPUTD_SODIUM_LIBRARY NAMES sodium libsodium)
  if(NOT INPUTD_SODIUM_INCLUDE_DIR OR NOT INPUTD_SODIUM_LIBRARY)
    message(FATAL_ERROR "libsodium was not found. Install libsodium-dev, or set INPUTD_KEYS=OFF.")
  endif()
  target_compile_definitions(inputd PRIVATE INPUTD_KEYS)
  target_include_directories(inputd SYSTEM PRIVATE ${INPUTD_SODIUM_INCLUDE_DIR})
  target_link_libraries(inputd PRIVATE ${INPUTD_SODIUM_LIBRARY})
endif()

if(WIN32)
  target_link_libraries(inputd PRIVATE ws2_32 bcrypt)
endif()

if(INPUTD_EXAMPLE)
  add_executable(inputd_example example/main.c)
  target_link_libraries(inputd_example PRIVATE inputd::inputd)
endif()

install(TARGETS inputd EXPORT inputd-config)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/inputd)
install(EXPORT inputd-config NAMESPACE inputd:: DESTINATION ${package_folder})
write_basic_package_version_file(inputd-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/inputd-config-version.cmake DESTINATION ${package_folder})
