cmake_minimum_required(VERSION 3.19)
project(snapviz VERSION 1.1.0 LANGUAGES C
  DESCRIPTION "Shows what holds GPU memory in a PyTorch run, and why")

option(SNAPVIZ_TESTS "Build the tests, which need cmocka and Python" OFF)
option(SNAPVIZ_WERROR "Treat warnings as errors" OFF)
option(SNAPVIZ_FUZZ "Build the libFuzzer targets, which needs clang" OFF)
set(SNAPVIZ_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(third_party/dependencies.cmake)

add_compile_definitions(_POSIX_C_SOURCE=200809L _FILE_OFFSET_BITS=64 ZLIB_CONST
  SNAPVIZ_VERSION="${PROJECT_VERSION}")
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  # Contraction is off so that pictures come out the same, to the byte, on every processor.
  add_compile_options(-ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wformat=2 -Wvla -Wundef
    -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wno-missing-field-initializers
    $<$<BOOL:${SNAPVIZ_WERROR}>:-Werror>)
endif()
if(SNAPVIZ_SANITIZE)
  add_compile_options(-fsanitize=${SNAPVIZ_SANITIZE} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${SNAPVIZ_SANITIZE})
endif()
# Reading an event crosses several small files, so inlining across them pays.
include(CheckIPOSupported)
check_ipo_supported(RESULT can_inline_across_files)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE ${can_inline_across_files})
if(SNAPVIZ_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

add_subdirectory(src)
include(src/packaging/packaging.cmake)

if(SNAPVIZ_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SNAPVIZ_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
