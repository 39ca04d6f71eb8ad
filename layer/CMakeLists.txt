generate(tables vulkan_tables.h generate_vulkan_tables.py ${VULKAN_REGISTRY})
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/entry\\.c$")
add_library(sb_layer STATIC ${sources} ${tables})
target_link_libraries(sb_layer PUBLIC sb_report Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(tools.c PROPERTIES COMPILE_DEFINITIONS
  "SB_VERSION=\"${PROJECT_VERSION}\";SB_DESCRIPTION=\"${PROJECT_DESCRIPTION}\"")

add_library(VkLayer_shaderbreak MODULE entry.c)
target_link_libraries(VkLayer_shaderbreak PRIVATE sb_layer)
# nodelete keeps device numbers in the log unique when an application makes a second instance.
target_link_options(VkLayer_shaderbreak PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--no-undefined
  LINKER:--as-needed LINKER:--gc-sections LINKER:-z,nodelete)
set_target_properties(VkLayer_shaderbreak PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
install(TARGETS VkLayer_shaderbreak LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
