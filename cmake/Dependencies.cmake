find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)
find_package(HDF5 1.10.7 MODULE REQUIRED COMPONENTS C)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET hwloc>=2.5 libxxhash>=0.8 zlib liblzma
                  expat yajl sqlite3)
pkg_check_modules(CUNIT IMPORTED_TARGET cunit)

# These are loaded only when needed (base/library.h), by the names that a link would record.
# They are not found through pkg-config: Debian 13's xlsxwriter.pc requires minizip, which its
# package leaves out.
foreach(name archive xlsxwriter cairo)
  string(TOUPPER ${name} upper)
  find_path(${upper}_INCLUDES ${name}.h PATH_SUFFIXES ${name} REQUIRED)
  find_library(${upper}_LIBRARY ${name} REQUIRED)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${${upper}_LIBRARY} OUTPUT_VARIABLE headers
                  COMMAND_ERROR_IS_FATAL ANY)
  if(NOT headers MATCHES "SONAME +([^\n]+)")
    message(FATAL_ERROR "${${upper}_LIBRARY} is not a shared library")
  endif()
  cmake_path(REPLACE_FILENAME ${upper}_LIBRARY ${CMAKE_MATCH_1} OUTPUT_VARIABLE path)
  target_include_directories(PkgConfig::LIBRARIES SYSTEM INTERFACE ${${upper}_INCLUDES})
  target_compile_definitions(PkgConfig::LIBRARIES INTERFACE LIB${upper}_PATH="${path}")
  list(APPEND LOADED_LIBRARIES ${${upper}_LIBRARY})
endforeach()

add_library(culprit_hdf5_headers INTERFACE)
target_include_directories(culprit_hdf5_headers SYSTEM INTERFACE ${HDF5_C_INCLUDE_DIRS})
target_compile_definitions(culprit_hdf5_headers INTERFACE H5_USE_110_API)

# Everything but HDF5's code, which the library and the program link in different ways.
add_library(culprit_dependencies INTERFACE)
target_link_libraries(culprit_dependencies INTERFACE culprit_hdf5_headers PkgConfig::LIBRARIES
                      PkgConfig::ZSTD OpenMP::OpenMP_C Threads::Threads m ${CMAKE_DL_LIBS})

include(CheckCSourceCompiles)

# Some builds of xxHash can choose AVX2 at run time.
set(CMAKE_REQUIRED_LIBRARIES PkgConfig::LIBRARIES)
check_c_source_compiles("#include <xxh_x86dispatch.h>
                         int main(void) { return (int)XXH3_128bits(\"\", 0).low64; }"
                        HAVE_XXHASH_DISPATCH)
if(HAVE_XXHASH_DISPATCH)
  target_compile_definitions(culprit_dependencies INTERFACE HAVE_XXHASH_DISPATCH)
endif()

# The shared HDF5 loads curl, TLS and Kerberos, which takes longer than most commands do.
set(PROGRAM_HDF5_LIBRARIES ${HDF5_C_LIBRARIES})
list(GET HDF5_C_LIBRARIES 0 shared_hdf5)
string(REGEX REPLACE "\\.so$" ".a" static_hdf5 "${shared_hdf5}")
if(CULPRIT_STATIC_HDF5 AND EXISTS "${static_hdf5}")
  set(CMAKE_REQUIRED_INCLUDES ${HDF5_C_INCLUDE_DIRS})
  set(CMAKE_REQUIRED_LIBRARIES ${static_hdf5} sz z m ${CMAKE_DL_LIBS} Threads::Threads)
  check_c_source_compiles("#include <hdf5.h>
                           int main(void) { return H5Fopen(\"\", 0, 0) < 0; }" HAVE_STATIC_HDF5)
  if(HAVE_STATIC_HDF5)
    set(PROGRAM_HDF5_LIBRARIES ${CMAKE_REQUIRED_LIBRARIES})
  endif()
endif()
unset(CMAKE_REQUIRED_INCLUDES)
unset(CMAKE_REQUIRED_LIBRARIES)
