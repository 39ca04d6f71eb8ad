include(toy.cmake)
add_test(NAME control.ctl COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/ctl.sh
         $<TARGET_FILE:control_program> $<TARGET_FILE:shaderbreak>)

add_executable(control_socket test_socket.c client.c)
target_link_libraries(control_socket PRIVATE sb_control_toy sb_test_unit)
add_test(NAME control.socket COMMAND control_socket)

# Linked before sb_layer, Android's version of the socket takes the place of Linux's.
add_executable(control_android test_android.c ../../../os/socket_linux.c)
target_compile_definitions(control_android PRIVATE SB_ANDROID)
target_link_libraries(control_android PRIVATE sb_control_toy sb_test_unit)
add_test(NAME control.android COMMAND control_android)

add_executable(control_requests test_requests.c fuzz.c)
target_link_libraries(control_requests PRIVATE sb_layer sb_test_unit sb_test_promises)
add_test(NAME control.requests COMMAND control_requests)
set_tests_properties(control.ctl control.socket PROPERTIES TIMEOUT 120)

if(SHADERBREAK_FUZZ)
  add_executable(fuzz-control ../../support/fuzz_entry.c fuzz.c
                 ../../../layer/debugger/request.c)
  target_compile_definitions(fuzz-control PRIVATE TARGET=fuzz_control)
  target_compile_options(fuzz-control PRIVATE -fsanitize=fuzzer -include tests/layer/control/fuzz.h)
  target_link_libraries(fuzz-control PRIVATE sb_test_promises)
  target_link_options(fuzz-control PRIVATE -fsanitize=fuzzer)
endif()
allow_skips()
