# Turns files into a C string, with no tool but CMake.
#
#   cmake -DNAME=symbol -DSOURCES=a.css|b.css -DOUTPUT=file.c -P embed.cmake
#   cmake -DNAME=symbol -DSCRIPT=main.js -DOUTPUT=file.c -P embed.cmake
#
# Scripts are ES modules, so that eslint and tsc can follow their imports. Here they are joined into
# one function instead, each after those that it imports. So all their top-level names share a scope.
cmake_minimum_required(VERSION 3.19)

# In a function's scope, the later of two functions with one name would silently replace the other.
function(claim_names module code)
  if(code MATCHES "\n(export )?(const|let|var) [[{]" OR code MATCHES "\nimport [^\"]* as ")
    message(FATAL_ERROR "${module} destructures or renames at its top level")
  endif()
  set(declaration "\n(export )?(async )?(function\\*?|class|const|let|var) ")
  string(REGEX MATCHALL "${declaration}[A-Za-z0-9_$]+" declarations "${code}")
  list(TRANSFORM declarations REPLACE "${declaration}" "" OUTPUT_VARIABLE names)
  foreach(name IN LISTS names)
    get_property(owner GLOBAL PROPERTY "owner of ${name}")
    if(owner)
      message(FATAL_ERROR "${name} is defined in both ${owner} and ${module}")
    endif()
    set_property(GLOBAL PROPERTY "owner of ${name}" "${module}")
  endforeach()
endfunction()

function(add_module module)
  get_property(is_seen GLOBAL PROPERTY "seen ${module}")
  if(is_seen)
    return()
  endif()
  set_property(GLOBAL PROPERTY "seen ${module}" ON)
  file(READ "${module}" code)
  claim_names("${module}" "\n${code}")
  get_filename_component(folder "${module}" DIRECTORY)
  string(REGEX MATCHALL "\nimport [^\"]*\"[^\"]+" imports "\n${code}")
  list(TRANSFORM imports REPLACE "^[^\"]*\"" "")
  foreach(import IN LISTS imports)
    get_filename_component(imported "${import}" ABSOLUTE BASE_DIR "${folder}")
    add_module("${imported}")
  endforeach()
  set_property(GLOBAL APPEND PROPERTY modules "${module}")
endfunction()

if(SCRIPT)
  add_module("${SCRIPT}")
  get_property(sources GLOBAL PROPERTY modules)
else()
  string(REPLACE "|" ";" sources "${SOURCES}")
endif()
set(text "")
foreach(source IN LISTS sources)
  file(READ "${source}" part)
  string(APPEND text "\n${part}")
endforeach()

string(REGEX REPLACE "\n *(/\\*([^*]|\\*+[^*/])*\\*+/|//[^\n]*)" "" text "${text}")
if(SCRIPT)
  string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  set(text "(() => {\n\"use strict\";${text}})();\n")
else()
  # This gives each rule the weight of an id, so that no host's rules for h1 or td outweigh it.
  string(REPLACE ".snapviz" ".snapviz:not(#_)" text "${text}")
endif()
string(REGEX REPLACE "\n[ \n]+" "\n" text "${text}")

string(HEX "${text}" hex)
string(REGEX REPLACE "(................................)" "\\1\n" hex "${hex}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "'\\\\x\\1'," characters "${hex}")
file(WRITE "${OUTPUT}" "#include \"render/page/assets.h\"\nconst char ${NAME}[] = {\n${characters}0};\n")
