# Test programs find everything relative to themselves: see support/tree.h.

# link_in_tree(<path in the build tree> <what it leads to>)
function(link_in_tree path target)
  get_filename_component(folder ${PROJECT_BINARY_DIR}/${path} DIRECTORY)
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${target} ${PROJECT_BINARY_DIR}/${path} SYMBOLIC)
endfunction()

# CTest reports this folder's tests as skipped, not as failed, when their status is 77.
function(allow_skips)
  cmake_language(DEFER CALL set_skip_status)
endfunction()
function(set_skip_status)
  get_property(names DIRECTORY PROPERTY TESTS)
  set_tests_properties(${names} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# Not the whole checkout, which may hold the build tree.
foreach(folder docs shaders tests)
  link_in_tree(source/${folder} ${PROJECT_SOURCE_DIR}/${folder})
endforeach()
