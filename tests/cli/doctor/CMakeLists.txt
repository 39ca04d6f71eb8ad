add_library(faulty_driver MODULE faulty_driver.c)
target_link_libraries(faulty_driver PRIVATE ${CMAKE_DL_LIBS})

set(parts devices setup faults)
if(SHADERBREAK_SANITIZE)
  set(parts sanitized)
endif()
foreach(part ${parts})
  add_test(NAME doctor.${part}
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/doctor.sh ${part} ${PROJECT_BINARY_DIR}
                   $<TARGET_FILE:faulty_driver> ${SDK_VULKAN_LOADER} ${SYSTEM_VULKAN_LOADER}
                   ${MAIN_DRIVER} ${SYSTEM_LAVAPIPE} ${SWIFTSHADER})
  set_tests_properties(doctor.${part} PROPERTIES TIMEOUT 300)
endforeach()
