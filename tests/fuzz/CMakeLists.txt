# See run.sh.
function(add_fuzzer name source)
  add_executable(${name} ${source}
    ../support/exercise.c ../support/exercise_what_if.c ../support/memory_source.c)
  target_include_directories(${name} PRIVATE ..)
  target_link_libraries(${name} PRIVATE snapviz_core)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endfunction()

# One target for each family of parsers, told apart by an input's first byte.
function(add_input_fuzzer name first_bytes)
  add_fuzzer(${name} fuzz_target.c)
  target_compile_definitions(${name} PRIVATE "FUZZ_FIRST_BYTES=\"${first_bytes}\"")
endfunction()

add_fuzzer(fuzz_settings fuzz_settings.c)
add_input_fuzzer(fuzz_pickle "\\200\\050\\175\\135")
add_input_fuzzer(fuzz_json "\\173\\133")
add_input_fuzzer(fuzz_wrappings "\\037\\120\\074\\377\\376\\357")
