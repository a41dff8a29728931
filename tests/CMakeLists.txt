find_library(CMOCKA_LIBRARY cmocka REQUIRED)
find_program(PYTHON python3 REQUIRED)
find_program(NODE node REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources} $<TARGET_OBJECTS:snapviz_core>)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC snapviz_core "${CMOCKA_LIBRARY}")

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME unit/${name} COMMAND ${name} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
endforeach()

set(environment "SNAPVIZ=$<TARGET_FILE:snapviz>" "SNAPVIZ_SANITIZE=${SNAPVIZ_SANITIZE}"
  "PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}:${CMAKE_CURRENT_SOURCE_DIR}/cli"
  PYTHONDONTWRITEBYTECODE=1)

file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(source IN LISTS cli_tests)
  get_filename_component(name "${source}" NAME_WE)
  add_test(NAME cli/${name} COMMAND "${PYTHON}" -m unittest ${name})
  set_tests_properties(cli/${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()

file(GLOB browser_tests CONFIGURE_DEPENDS web/*.test.js)
foreach(source IN LISTS browser_tests)
  get_filename_component(name "${source}" NAME_WE)
  add_test(NAME web/${name} COMMAND "${NODE}" --test "${source}")
  set_tests_properties(web/${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()
