function(embed name is_script)
  list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/web/" OUTPUT_VARIABLE sources)
  list(JOIN sources "|" joined)
  add_custom_command(OUTPUT ${name}.c
    COMMAND "${CMAKE_COMMAND}" -DNAME=${name} "-DSOURCES=${joined}" -DOUTPUT=${name}.c
            -DIS_SCRIPT=${is_script} -P "${CMAKE_CURRENT_SOURCE_DIR}/web/embed.cmake"
    DEPENDS ${sources} web/embed.cmake
    VERBATIM)
endfunction()

# In order of file name. main.js goes last, since it is the only script that does anything when loaded.
file(GLOB scripts RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/web" CONFIGURE_DEPENDS web/*/*.js)
list(REMOVE_ITEM scripts shell/main.js)
list(TRANSFORM scripts REPLACE "^(.+)/(.+)$" "\\2 \\1/\\2")
list(SORT scripts)
list(TRANSFORM scripts REPLACE "^[^ ]+ " "")
embed(page_script ON ${scripts} shell/main.js)
embed(page_style OFF shell/page.css shell/controls.css)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS base/*.c model/*.c load/*.c workload/*.c
  allocator/*.c replay/*.c program/*.c changes/*.c findings/*.c compare/*.c view/*.c render/*.c
  api/*.c)
add_library(snapviz_core OBJECT ${core_sources} page_script.c page_style.c)
target_include_directories(snapviz_core PUBLIC . ../include)
target_link_libraries(snapviz_core PUBLIC cjson_library ZLIB::ZLIB PNG::PNG Threads::Threads m)

# The program carries the core itself, so that it is one file.
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "manual_main\\.c$")
add_executable(snapviz ${cli_sources})
target_link_libraries(snapviz PRIVATE snapviz_core)
set_target_properties(snapviz PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_library(snapviz_library SHARED)
target_link_libraries(snapviz_library PRIVATE snapviz_core)
target_include_directories(snapviz_library INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(snapviz_library PROPERTIES OUTPUT_NAME snapviz EXPORT_NAME snapviz
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

add_executable(snapviz-manual cli/manual_main.c cli/reference.c)
target_include_directories(snapviz-manual PRIVATE .)
add_custom_command(OUTPUT snapviz.1 snapviz.bash _snapviz snapviz.fish
  COMMAND snapviz-manual man snapviz.1
  COMMAND snapviz-manual bash snapviz.bash
  COMMAND snapviz-manual zsh _snapviz
  COMMAND snapviz-manual fish snapviz.fish
  DEPENDS snapviz-manual
  VERBATIM)
add_custom_target(manual ALL DEPENDS snapviz.1 snapviz.bash _snapviz snapviz.fish)
