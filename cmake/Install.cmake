include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/culprit)
set(plugin_folder ${CMAKE_INSTALL_LIBDIR}/culprit/hdf5-plugins)

install(TARGETS culprit_program)
install(TARGETS culprit EXPORT culprit)
install(TARGETS culprit_h5zstd DESTINATION ${plugin_folder})
install(DIRECTORY ${support_build}/ DESTINATION ${support_folder} USE_SOURCE_PERMISSIONS
        PATTERN compilers EXCLUDE PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${PROJECT_BINARY_DIR}/installed-compilers/ DESTINATION ${support_folder}/compilers)
add_custom_command(OUTPUT culprit.1 culprit.bash DEPENDS culprit_program
                   COMMAND culprit_program help man > culprit.1
                   COMMAND culprit_program help completion > culprit.bash)
add_custom_target(culprit_manual ALL DEPENDS culprit.1 culprit.bash)
add_custom_target(culprit_installable)
add_dependencies(culprit_installable culprit culprit_h5zstd culprit_manual culprit_python)
install(FILES ${PROJECT_BINARY_DIR}/culprit.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/culprit.bash RENAME culprit
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES README.md LICENSE TYPE DOC)
install(DIRECTORY docs examples datasets TYPE DOC)

# The library's dependencies are private, so its exported target is the whole package.
install(EXPORT culprit FILE culpritConfig.cmake NAMESPACE culprit:: DESTINATION ${package_folder})
write_basic_package_version_file(culpritConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/culpritConfigVersion.cmake DESTINATION ${package_folder})

# Relative to the file itself, since `cmake --install --prefix` chooses the prefix late.
file(RELATIVE_PATH includes_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/culprit.pc.in culprit.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/culprit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The culprit authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc, make, libclang-19-dev, universal-ctags")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "default-jdk-headless, python3-pytest, python3-pandas")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Ranks code by suspicion, from which tests ran it and which failed.")
include(CPack)
