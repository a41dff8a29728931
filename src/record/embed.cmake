# Turns the recorder's files into the table that cli/record/record_files.h declares.
#
#   cmake -DFOLDER=src/record -DNAMES=a.py|b/c.py -DOUTPUT=file.c -P embed.cmake
string(REPLACE "|" ";" names "${NAMES}")
set(rows "")
foreach(name IN LISTS names)
  file(READ "${FOLDER}/${name}" hex HEX)
  string(REGEX REPLACE "(................................)" "\\1\n" hex "${hex}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "'\\\\x\\1'," characters "${hex}")
  string(APPEND rows "{\"${name}\", (const char[]){\n${characters}0}},\n")
endforeach()
file(WRITE "${OUTPUT}"
  "#include \"cli/record/record_files.h\"\nconst RecorderFile recorder_files[] = {\n${rows}{0}};\n")
