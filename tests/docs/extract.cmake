# Script: writes OUTPUT, with one test on each device for each block marked "cpp example" in PAGES.
set(opening "```cpp example\n")
string(LENGTH "${opening}" opening_length)
set(tests "")
foreach(page IN LISTS PAGES)
  cmake_path(GET page STEM name)
  file(READ ${page} rest)
  set(number 0)
  string(FIND "${rest}" "${opening}" start)
  while(start GREATER -1)
    math(EXPR start "${start} + ${opening_length}")
    math(EXPR number "${number} + 1")
    string(SUBSTRING "${rest}" ${start} -1 rest)
    string(FIND "${rest}" "```" end)
    string(SUBSTRING "${rest}" 0 ${end} code)
    string(APPEND tests "TEST_P(Manual, ${name}${number}) {\n${code}}\n")
    string(FIND "${rest}" "${opening}" start)
  endwhile()
endforeach()
file(WRITE ${OUTPUT} "#include \"support/test.hpp\"
#undef assert
#define assert(...) EXPECT_TRUE(__VA_ARGS__)
DEVICE_SUITE(Manual);
${tests}")
