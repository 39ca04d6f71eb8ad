file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(shaderbreak ${sources})
target_compile_definitions(shaderbreak PRIVATE SB_VERSION="${PROJECT_VERSION}")
target_link_libraries(shaderbreak PRIVATE sb_report sb_os sb_spirv)
if(WIN32)
  target_sources(shaderbreak PRIVATE common/windows/resources.rc)
else()
  target_link_libraries(shaderbreak PRIVATE m)
endif()
install(TARGETS shaderbreak RUNTIME DESTINATION ${CMAKE_INSTALL_BINDIR})

# Where the layer is, seen from the executable.
file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH to_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR})
set(library $<TARGET_FILE_NAME:VkLayer_shaderbreak>)
target_compile_definitions(shaderbreak PRIVATE SB_INSTALLED_DATA="${to_data}"
  SB_INSTALLED_LIBRARY="${to_library}/${library}" SB_BUILT_LIBRARY="../lib/${library}")
include(doctor/doctor.cmake)
include(report/page/page.cmake)
