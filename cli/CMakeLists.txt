file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(shaderbreak ${sources})
target_compile_definitions(shaderbreak PRIVATE SB_VERSION="${PROJECT_VERSION}")
target_link_libraries(shaderbreak PRIVATE sb_report)
install(TARGETS shaderbreak RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})

find_package(LibXml2 REQUIRED)
target_include_directories(shaderbreak SYSTEM PRIVATE ${LIBXML2_INCLUDE_DIRS})
target_link_libraries(shaderbreak PRIVATE ${CMAKE_DL_LIBS})
