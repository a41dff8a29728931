set(web "${CMAKE_CURRENT_SOURCE_DIR}/web")
file(GLOB web_files CONFIGURE_DEPENDS web/*/*.js web/*/*.css)

function(embed name what)
  add_custom_command(OUTPUT ${name}.c
    COMMAND "${CMAKE_COMMAND}" -DNAME=${name} "${what}" -DOUTPUT=${name}.c -P "${web}/embed.cmake"
    DEPENDS ${web_files} web/embed.cmake
    VERBATIM)
endfunction()

embed(page_script "-DSCRIPT=${web}/shell/main.js")
set(styles shell/page.css shell/findings.css shell/controls.css modules/modules.css)
list(TRANSFORM styles PREPEND "${web}/")
list(JOIN styles "|" styles)
embed(page_style "-DSOURCES=${styles}")

add_executable(snapviz-glyphs font/extract_glyphs.c)
target_include_directories(snapviz-glyphs PRIVATE .)
target_link_libraries(snapviz-glyphs PRIVATE stb_truetype m)

function(extract_font name file)
  add_custom_command(OUTPUT ${name}.c
    COMMAND snapviz-glyphs "${DEJAVU_DIR}/${file}" ${name} ${name}.c
    DEPENDS snapviz-glyphs "${DEJAVU_DIR}/${file}"
    VERBATIM)
endfunction()

extract_font(regular_font DejaVuSans.ttf)
extract_font(bold_font DejaVuSans-Bold.ttf)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS base/*.c model/*.c load/*.c workload/*.c
  allocator/*.c replay/*.c program/*.c changes/*.c findings/*.c compare/*.c view/*.c render/*.c
  api/*.c)
add_library(snapviz_core OBJECT ${core_sources} page_script.c page_style.c regular_font.c
  bold_font.c)
target_include_directories(snapviz_core PUBLIC . ../include)
target_link_libraries(snapviz_core PUBLIC cjson_library ZLIB::ZLIB PNG::PNG Threads::Threads m
  PRIVATE stb_truetype)

file(GLOB_RECURSE recorder RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/record" CONFIGURE_DEPENDS record/*.py)
list(JOIN recorder "|" recorder_names)
list(TRANSFORM recorder PREPEND record/)
add_custom_command(OUTPUT recorder_files.c
  COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/record" "-DNAMES=${recorder_names}"
          -DOUTPUT=recorder_files.c -P "${CMAKE_CURRENT_SOURCE_DIR}/record/embed.cmake"
  DEPENDS ${recorder} record/embed.cmake
  VERBATIM)

# The program carries the core itself, so that it is one file.
file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "manual_main\\.c$")
add_executable(snapviz ${cli_sources} recorder_files.c)
target_link_libraries(snapviz PRIVATE snapviz_core)
set_target_properties(snapviz PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

add_library(snapviz_library SHARED)
target_link_libraries(snapviz_library PRIVATE snapviz_core)
target_include_directories(snapviz_library INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(snapviz_library PROPERTIES OUTPUT_NAME snapviz EXPORT_NAME snapviz
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

add_executable(snapviz-manual cli/options/manual_main.c cli/options/reference.c)
target_include_directories(snapviz-manual PRIVATE .)
add_custom_command(OUTPUT snapviz.1 snapviz.bash _snapviz snapviz.fish
  COMMAND snapviz-manual man snapviz.1
  COMMAND snapviz-manual bash snapviz.bash
  COMMAND snapviz-manual zsh _snapviz
  COMMAND snapviz-manual fish snapviz.fish
  DEPENDS snapviz-manual
  VERBATIM)
add_custom_target(manual ALL DEPENDS snapviz.1 snapviz.bash _snapviz snapviz.fish)
