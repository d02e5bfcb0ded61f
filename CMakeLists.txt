cmake_minimum_required(VERSION 3.20)

file(STRINGS include/culprit.h version_line REGEX "define CULPRIT_VERSION ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(culprit VERSION ${version} LANGUAGES C DESCRIPTION "Spectrum-based fault localization")

option(CULPRIT_TESTS "Build the tests and benchmarks, if CUnit is there" ON)
option(CULPRIT_WERROR "Treat warnings as errors" OFF)
option(CULPRIT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(CULPRIT_MPI "Support --mpi, if MPI is there" ON)
option(CULPRIT_FUZZ "Build the libFuzzer target, with clang" OFF)
option(CULPRIT_STATIC_HDF5 "Link the program with libhdf5.a, which starts 7 ms sooner" ON)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)

# Fused multiply-adds would make scores depend on the compiler and the CPU.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes
                    -Wmissing-prototypes -Wvla -Wno-missing-field-initializers)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
include_directories(include .)
if(CULPRIT_WERROR)
  add_compile_options(-Werror)
endif()
if(CULPRIT_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

if(CULPRIT_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# Only these files get instructions beyond the baseline, and only dispatch.c decides to call them.
add_library(culprit_kernels OBJECT kernels/dispatch.c kernels/portable.c)
set(KERNEL_OPTIONS -fno-math-errno -fno-trapping-math)
target_compile_options(culprit_kernels PRIVATE ${KERNEL_OPTIONS})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(culprit_kernels PRIVATE kernels/popcnt.c kernels/avx2.c kernels/avx512.c)
  set_source_files_properties(kernels/popcnt.c PROPERTIES COMPILE_OPTIONS -mpopcnt)
  set_source_files_properties(kernels/avx2.c PROPERTIES COMPILE_OPTIONS "-mpopcnt;-mavx2")
  set_source_files_properties(kernels/avx512.c PROPERTIES
                              COMPILE_OPTIONS "-mpopcnt;-mavx512f;-mavx512bw;-mavx512vpopcntdq")
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  target_sources(culprit_kernels PRIVATE kernels/neon.c)
endif()

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS base/*.c engine/*.c io/*.c study/*.c)
list(FILTER library_sources EXCLUDE REGEX "/plugin\\.c$")
add_library(culprit_objects OBJECT ${library_sources})
target_link_libraries(culprit_objects PRIVATE culprit_dependencies)
file(GLOB_RECURSE web_files CONFIGURE_DEPENDS io/report/web/*)
set_source_files_properties(io/report/page.c PROPERTIES OBJECT_DEPENDS "${web_files}"
                            COMPILE_DEFINITIONS WEB_FOLDER="${PROJECT_SOURCE_DIR}/io/report/web")
set(shipped_model ${PROJECT_SOURCE_DIR}/engine/evidence/shipped.model)
set_source_files_properties(engine/evidence/model.c PROPERTIES OBJECT_DEPENDS ${shipped_model}
                            COMPILE_DEFINITIONS SHIPPED_MODEL="${shipped_model}")
set(library_objects $<TARGET_OBJECTS:culprit_objects> $<TARGET_OBJECTS:culprit_kernels>)

# What users link: it exports what include/ declares, and nothing else.
add_library(culprit SHARED ${library_objects})
target_link_libraries(culprit PRIVATE culprit_dependencies ${HDF5_C_LIBRARIES})
target_include_directories(culprit INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
                                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(culprit PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
target_link_options(culprit PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
# Linking these is how packaging tools learn that they are needed.
target_link_libraries(culprit PRIVATE -Wl,--push-state,--no-as-needed ${LOADED_LIBRARIES} -Wl,--pop-state)
add_library(culprit::culprit ALIAS culprit)

# The same code with its insides visible, for the program and the tests.
add_library(culprit_internal STATIC ${library_objects})
target_link_libraries(culprit_internal PUBLIC culprit_dependencies ${PROGRAM_HDF5_LIBRARIES})

include(cmake/Collect.cmake)
include(cmake/Agents.cmake)

file(GLOB program_sources CONFIGURE_DEPENDS cli/*.c)
add_library(culprit_commands OBJECT ${program_sources})
target_link_libraries(culprit_commands PRIVATE culprit_dependencies)
add_executable(culprit_program $<TARGET_OBJECTS:culprit_commands>)
target_link_libraries(culprit_program PRIVATE culprit_collect)
add_dependencies(culprit_program culprit_support)
set_target_properties(culprit_program PROPERTIES OUTPUT_NAME culprit)

if(CULPRIT_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(CULPRIT_MPI AND MPI_C_FOUND)
  add_library(culprit_mpi MODULE cli/mpi/transport.c)
  target_link_libraries(culprit_mpi PRIVATE MPI::MPI_C)
  set_target_properties(culprit_mpi PROPERTIES PREFIX "" OUTPUT_NAME mpi LIBRARY_OUTPUT_DIRECTORY support)
  add_dependencies(culprit_program culprit_mpi)
endif()

# Other programs load this, so it has none of our sanitizers.
add_library(culprit_h5zstd MODULE io/store/plugin.c io/store/filter.c)
target_compile_options(culprit_h5zstd PRIVATE -fno-sanitize=all)
target_link_options(culprit_h5zstd PRIVATE -fno-sanitize=all)
target_link_libraries(culprit_h5zstd PRIVATE culprit_hdf5_headers PkgConfig::ZSTD)
set_target_properties(culprit_h5zstd PROPERTIES LIBRARY_OUTPUT_DIRECTORY hdf5-plugins)

include(cmake/Python.cmake)
include(cmake/Install.cmake)

if(CULPRIT_TESTS AND CUNIT_FOUND)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
elseif(CULPRIT_TESTS)
  message(STATUS "CUnit was not found, so the tests are not built")
endif()
