add_unit_suites(test_*.c)
foreach(command dap doctor report run)
  add_subdirectory(${command})
endforeach()
