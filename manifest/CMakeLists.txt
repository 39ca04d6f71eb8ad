set(name VkLayer_shaderbreak${SHADERBREAK_SUFFIX}.json)
math(EXPR LIBRARY_BITS "${CMAKE_SIZEOF_VOID_P} * 8")

# Paths are relative to the manifest, so that a tree can be moved.
function(write_manifests folder library_folder)
  set(LIBRARY_PATH ${library_folder}/libVkLayer_shaderbreak${SHADERBREAK_SUFFIX}.so)
  set(PLATFORM LINUX)
  if(WIN32)
    # The loader takes a path with no backslash for a bare name. JSON doubles each.
    string(REPLACE / "\\\\" LIBRARY_PATH ${library_folder}/VkLayer_shaderbreak.dll)
    set(PLATFORM WINDOWS)
  endif()
  configure_file(VkLayer_shaderbreak.json.in ${folder}/implicit/${name} @ONLY)
  file(READ ${folder}/implicit/${name} explicit)
  string(JSON explicit REMOVE "${explicit}" layer enable_environment)
  string(JSON explicit REMOVE "${explicit}" layer disable_environment)
  # `run` names the layers of both widths. A loader calls one that it has skipped an error, but
  # passes over a library of the other width quietly.
  if(NOT WIN32)
    string(JSON explicit REMOVE "${explicit}" layer library_arch)
  endif()
  file(WRITE ${folder}/explicit/${name} "${explicit}\n")
endfunction()

# Before 1.3.247, VK_INSTANCE_LAYERS finds only explicit layers. Later loaders warn every
# application of a second manifest, so it is there only where it is needed.
set(has_explicit ${SHADERBREAK_EXPLICIT_MANIFEST})
if(has_explicit STREQUAL "AUTO" AND CMAKE_CROSSCOMPILING)
  set(has_explicit OFF)
elseif(has_explicit STREQUAL "AUTO")
  find_library(SYSTEM_VULKAN_LOADER libvulkan.so.1
               NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH NO_SYSTEM_ENVIRONMENT_PATH)
  set(has_explicit OFF)
  if(SYSTEM_VULKAN_LOADER)
    file(REAL_PATH ${SYSTEM_VULKAN_LOADER} loader)
    if(loader MATCHES "\\.so\\.(1\\.[0-9]+\\.[0-9]+)$" AND CMAKE_MATCH_1 VERSION_LESS 1.3.247)
      set(has_explicit ON)
    endif()
  endif()
endif()
message(STATUS "Explicit manifest for old loaders: ${has_explicit}")

set(built ${CMAKE_CURRENT_BINARY_DIR}/built)
set(installed ${CMAKE_CURRENT_BINARY_DIR}/installed)
file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_DATADIR}/vulkan/implicit_layer.d
     ${CMAKE_INSTALL_FULL_LIBDIR})
write_manifests(${built} ../../../lib)
write_manifests(${installed} ${to_library})

file(REMOVE_RECURSE ${PROJECT_BINARY_DIR}/share/vulkan)
foreach(kind implicit explicit)
  if(kind STREQUAL "implicit" OR has_explicit)
    file(COPY ${built}/${kind}/${name} DESTINATION ${PROJECT_BINARY_DIR}/share/vulkan/${kind}_layer.d)
    install(FILES ${installed}/${kind}/${name}
            DESTINATION ${CMAKE_INSTALL_DATADIR}/vulkan/${kind}_layer.d)
  endif()
endforeach()

# For the command line, which has to name the layer to any loader. None finds this one by itself.
set(private shaderbreak/vulkan/explicit_layer.d)
write_manifests(${built}/private ../../../../lib)
write_manifests(${installed}/private ../${to_library})
configure_file(${built}/private/explicit/${name} ${PROJECT_BINARY_DIR}/share/${private}/${name} COPYONLY)
install(FILES ${installed}/private/explicit/${name} DESTINATION ${CMAKE_INSTALL_DATADIR}/${private})
