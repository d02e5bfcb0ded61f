# The Python package, in python/culprit of the build. It loads the library that is beside it.

file(GLOB python_files RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS python/culprit/*.py python/culprit/py.typed)
foreach(file ${python_files})
  configure_file(${file} ${file} COPYONLY)
endforeach()
add_custom_target(culprit_python ALL
                  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_FILE:culprit> python/culprit/libculprit.so)
add_dependencies(culprit_python culprit)

set(CULPRIT_PYTHON_DIR lib/python3/dist-packages CACHE STRING "Where the Python package is installed, below the prefix")
file(RELATIVE_PATH libraries_from_package ${CMAKE_INSTALL_PREFIX}/${CULPRIT_PYTHON_DIR}/culprit ${CMAKE_INSTALL_FULL_LIBDIR})
file(CREATE_LINK ${libraries_from_package}/libculprit.so.0 ${PROJECT_BINARY_DIR}/installed-library SYMBOLIC)
install(FILES ${python_files} DESTINATION ${CULPRIT_PYTHON_DIR}/culprit)
install(FILES ${PROJECT_BINARY_DIR}/installed-library RENAME libculprit.so DESTINATION ${CULPRIT_PYTHON_DIR}/culprit)
