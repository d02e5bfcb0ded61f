# Building and running users' programs. It is part of the program, not of the library.

set(support_folder ${CMAKE_INSTALL_LIBDIR}/culprit)
set(support_build ${PROJECT_BINARY_DIR}/support)
file(RELATIVE_PATH support_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/culprit)

file(GLOB_RECURSE collect_sources CONFIGURE_DEPENDS collect/*.c)
list(FILTER collect_sources EXCLUDE REGEX "/(runtime|server)/[^/]*$")

# libclang is loaded at run time. Version 17 brought the calls that name an operator.
option(CULPRIT_LIBCLANG "Probe programs with libclang, if its headers are there" ON)
set(llvm_folders "")
foreach(version 19 20 21 22 18 17)
  list(APPEND llvm_folders /usr/lib/llvm-${version})
endforeach()
find_path(LIBCLANG_INCLUDES clang-c/Index.h HINTS ${llvm_folders} PATH_SUFFIXES include)
find_library(LIBCLANG clang HINTS ${LIBCLANG_INCLUDES}/.. PATH_SUFFIXES lib lib64)
file(GLOB libclang_headers ${LIBCLANG_INCLUDES}/../lib*/clang/*/include/stddef.h)
if(CULPRIT_LIBCLANG AND LIBCLANG_INCLUDES AND LIBCLANG)
  file(STRINGS ${LIBCLANG_INCLUDES}/clang-c/Index.h libclang_is_recent REGEX getCursorUnaryOperatorKind)
endif()
if(libclang_is_recent AND libclang_headers)
  list(FILTER collect_sources EXCLUDE REGEX "/no_libclang\\.c$")
else()
  message(STATUS "libclang 17 or later was not found, so culprit will not probe programs")
  list(FILTER collect_sources EXCLUDE REGEX "/(libclang|syntax)\\.c$")
endif()

add_library(culprit_collect STATIC ${collect_sources})
target_link_libraries(culprit_collect PUBLIC culprit_internal ${CMAKE_DL_LIBS})
target_compile_definitions(culprit_collect PRIVATE SUPPORT_FROM_PROGRAM="${support_from_program}")
if(libclang_is_recent AND libclang_headers)
  list(GET libclang_headers 0 libclang_resources)
  get_filename_component(libclang_resources ${libclang_resources}/../.. ABSOLUTE)
  target_include_directories(culprit_collect SYSTEM PRIVATE ${LIBCLANG_INCLUDES})
  target_compile_definitions(culprit_collect PRIVATE LIBCLANG_PATH="${LIBCLANG}"
                                                     LIBCLANG_RESOURCES="${libclang_resources}")
endif()

# The runtime goes into users' programs, so it has none of our sanitizers.
set(runtime collect/drivers/native/runtime)
set(support_files "")
foreach(source ${runtime}/station.c ${runtime}/attach.c ${runtime}/marks.c ${runtime}/watch.c
               collect/process/server/server.c collect/process/server/rewind.c)
  get_filename_component(part ${source} NAME_WE)
  add_library(culprit_${part} OBJECT ${source})
  target_include_directories(culprit_${part} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(culprit_${part} PRIVATE -fno-sanitize=all -fno-lto -g0)
  add_custom_command(OUTPUT ${support_build}/${part}.o DEPENDS culprit_${part} $<TARGET_OBJECTS:culprit_${part}>
                     COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:culprit_${part}> ${support_build}/${part}.o)
  list(APPEND support_files ${support_build}/${part}.o)
endforeach()
# Or the compiler would turn loops into calls of strlen and its like, which a test may have mocked.
target_compile_options(culprit_station PRIVATE -fno-builtin)
foreach(framework googletest catch2 catch2_v2 catch2_v3 doctest)
  configure_file(${runtime}/listeners/${framework}.hpp ${support_build}/${framework}.hpp COPYONLY)
endforeach()
add_library(culprit_overlay MODULE ${runtime}/overlay.c)
target_include_directories(culprit_overlay PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(culprit_overlay PRIVATE -fno-sanitize=all)
target_link_options(culprit_overlay PRIVATE -fno-sanitize=all)
set_target_properties(culprit_overlay PROPERTIES PREFIX "" OUTPUT_NAME overlay LIBRARY_OUTPUT_DIRECTORY support)
add_executable(culprit_launcher collect/process/server/launcher.c $<TARGET_OBJECTS:culprit_server>
                                $<TARGET_OBJECTS:culprit_rewind>)
target_compile_options(culprit_launcher PRIVATE -fno-sanitize=all)
target_link_options(culprit_launcher PRIVATE -fno-sanitize=all LINKER:--wrap=main,-z,now)
set_target_properties(culprit_launcher PROPERTIES OUTPUT_NAME launcher RUNTIME_OUTPUT_DIRECTORY support)
add_custom_target(culprit_support DEPENDS culprit_launcher culprit_overlay ${support_files})

# Links that stand in for the compilers: one set for the build folder, and one to install.
file(RELATIVE_PATH program_from_links ${CMAKE_INSTALL_FULL_LIBDIR}/culprit/compilers ${CMAKE_INSTALL_FULL_BINDIR}/culprit)
file(MAKE_DIRECTORY ${support_build}/compilers ${PROJECT_BINARY_DIR}/installed-compilers)
foreach(compiler cc c++ gcc g++ clang clang++)
  file(CREATE_LINK ../../culprit ${support_build}/compilers/${compiler} SYMBOLIC)
  file(CREATE_LINK ${program_from_links} ${PROJECT_BINARY_DIR}/installed-compilers/${compiler} SYMBOLIC)
endforeach()
