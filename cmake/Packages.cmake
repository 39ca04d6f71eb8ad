# What is installed beside the programs, and the packages that CPack makes of it all.
include(CMakePackageConfigHelpers)
set(made ${PROJECT_BINARY_DIR}/generated)
set(headers ${CMAKE_INSTALL_INCLUDEDIR}/shaderbreak)

install(FILES shaders/shaderbreak.glsl shaders/shaderbreak.hlsl shaders/shaderbreak.slang
        DESTINATION ${headers})
install(FILES README.md LICENSE NOTICE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs editors DESTINATION ${CMAKE_INSTALL_DOCDIR})

# Both find the headers from their own place, so that a tree can be moved.
set(config ${CMAKE_INSTALL_DATADIR}/cmake/shaderbreak)
configure_package_config_file(cmake/shaderbreakConfig.cmake.in ${made}/shaderbreakConfig.cmake
                              INSTALL_DESTINATION ${config} PATH_VARS headers)
write_basic_package_version_file(${made}/shaderbreakConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR}/shaderbreak)
configure_file(cmake/shaderbreak.pc.in ${made}/shaderbreak.pc @ONLY)
install(FILES ${made}/shaderbreakConfig.cmake ${made}/shaderbreakConfigVersion.cmake
        DESTINATION ${config})
install(FILES ${made}/shaderbreak.pc DESTINATION ${CMAKE_INSTALL_DATADIR}/pkgconfig)

# These come from running the command.
if(NOT CMAKE_CROSSCOMPILING)
  set(script ${PROJECT_SOURCE_DIR}/scripts/generate_help_files.py)
  set(help_files ${made}/shaderbreak.1 ${made}/shaderbreak.bash)
  add_custom_command(OUTPUT ${help_files} DEPENDS shaderbreak ${script} VERBATIM
                     COMMAND Python3::Interpreter -B ${script} $<TARGET_FILE:shaderbreak> ${help_files})
  add_custom_target(help_files ALL DEPENDS ${help_files})
  install(FILES ${made}/shaderbreak.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${made}/shaderbreak.bash RENAME shaderbreak
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

set(CPACK_GENERATOR TGZ)
if(WIN32)
  set(CPACK_GENERATOR ZIP)
endif()
set(CPACK_STRIP_FILES ON)
set(SHADERBREAK_I386_BUILD "" CACHE PATH "A finished build of the 32-bit layer, to pack as well")
if(SHADERBREAK_I386_BUILD)
  set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} ALL /
                                   ${SHADERBREAK_I386_BUILD} ${PROJECT_NAME} ALL /)
endif()
set(CPACK_PACKAGE_FILE_NAME
    ${PROJECT_NAME}-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
find_program(DPKG dpkg)
if(DPKG AND NOT CMAKE_CROSSCOMPILING)
  list(APPEND CPACK_GENERATOR DEB)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_MAINTAINER "The shaderbreak project")
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  file(STRINGS ${SHADERBREAK_SYSROOT}/usr/include/features.h minor REGEX "define[ \t]+__GLIBC_MINOR__")
  string(REGEX MATCH "[0-9]+$" minor "${minor}")
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.${minor}), libvulkan1")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "spirv-tools, spirv-cross, adb")
  set(CPACK_PACKAGE_DESCRIPTION
      "A Vulkan layer and a command that say which line of a shader went wrong,\nwho called it, and with what values.")
endif()
include(CPack)
