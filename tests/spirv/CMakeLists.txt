add_subdirectory(check)
add_subdirectory(expr)
add_subdirectory(variables)
add_unit_suites(test_*.c passes/test_*.c)
