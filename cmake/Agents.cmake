# What culprit puts into Java's and Python's runtimes.

file(GLOB_RECURSE pytest_agent RELATIVE ${PROJECT_SOURCE_DIR}/python CONFIGURE_DEPENDS python/pytest_agent/*.py)
foreach(file ${pytest_agent})
  configure_file(python/${file} ${support_build}/${file} COPYONLY)
endforeach()

option(CULPRIT_JAVA "Build the agent for Java, if a JDK and ASM are there" ON)
find_package(Java 1.8 QUIET COMPONENTS Development)
find_file(ASM_JAR asm.jar PATHS /usr/share/java PATH_SUFFIXES objectweb-asm NO_DEFAULT_PATH)
find_file(ASM_TREE_JAR asm-tree.jar PATHS /usr/share/java PATH_SUFFIXES objectweb-asm NO_DEFAULT_PATH)
if(NOT (CULPRIT_JAVA AND Java_JAVAC_EXECUTABLE AND Java_JAVA_EXECUTABLE AND ASM_JAR AND ASM_TREE_JAR))
  message(STATUS "A JDK and ASM 9.1 or later were not found, so culprit will not probe Java")
  return()
endif()

file(GLOB_RECURSE java_sources CONFIGURE_DEPENDS collect/drivers/jvm/*.java)
set(java_classes ${PROJECT_BINARY_DIR}/java-classes)
set(java_flags -source 8 -target 8 -encoding UTF-8 -Xlint:all,-options,-path)
if(CULPRIT_WERROR)
  list(APPEND java_flags -Werror)
endif()
add_custom_command(
  OUTPUT ${support_build}/agent.jar ${support_build}/host.jar DEPENDS ${java_sources} VERBATIM
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${java_classes}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${java_classes}
  COMMAND ${Java_JAVAC_EXECUTABLE} ${java_flags} -cp ${ASM_JAR}:${ASM_TREE_JAR} -d ${java_classes} ${java_sources}
  COMMAND ${Java_JAVA_EXECUTABLE} -cp ${java_classes} Packer ${java_classes} ${support_build} ${ASM_JAR} ${ASM_TREE_JAR})
add_custom_target(culprit_java DEPENDS ${support_build}/agent.jar ${support_build}/host.jar)
add_dependencies(culprit_support culprit_java)
