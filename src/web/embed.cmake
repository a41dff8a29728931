# Turns files into a C string, with no tool but CMake.
#
#   cmake -DNAME=symbol -DSOURCES=a.js|b.js -DOUTPUT=file.c [-DIS_SCRIPT=ON] -P embed.cmake
#
# Scripts are ES modules, so that eslint and tsc can follow their imports. Here they are joined into
# one function instead, which needs each top-level name to be unique across the files.
string(REPLACE "|" ";" sources "${SOURCES}")
set(text "")
foreach(source IN LISTS sources)
  file(READ "${source}" part)
  string(APPEND text "\n${part}")
endforeach()

string(REGEX REPLACE "\n *(/\\*([^*]|\\*+[^*/])*\\*+/|//[^\n]*)" "" text "${text}")
if(IS_SCRIPT)
  string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
  string(REPLACE "\nexport " "\n" text "${text}")
  set(text "(() => {\n\"use strict\";${text}})();\n")
endif()
string(REGEX REPLACE "\n[ \n]+" "\n" text "${text}")

string(HEX "${text}" hex)
string(REGEX REPLACE "(................................)" "\\1\n" hex "${hex}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "'\\\\x\\1'," characters "${hex}")
file(WRITE "${OUTPUT}" "#include \"render/page/assets.h\"\nconst char ${NAME}[] = {\n${characters}0};\n")
