add_executable(fpassay src/bench.c src/check.c src/convert.c src/formats.c src/main.c src/options.c
                       src/progress.c)
target_link_libraries(fpassay PRIVATE fpassay_conformance fpassay_tools fpassay_vectors)
target_compile_definitions(fpassay PRIVATE FPASSAY_VERSION="${PROJECT_VERSION}")
set_target_properties(fpassay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

fpa_test(test_command LIBRARIES PkgConfig::JANSSON)
if(FPASSAY_TESTS)
  add_library(odd_subjects MODULE tests/odd_subjects.c)
  target_compile_definitions(test_command PRIVATE FPASSAY_FOLDER="$<TARGET_FILE_DIR:fpassay>"
    EXAMPLE_PATH="$<TARGET_FILE:my_bf16>" ODD_PATH="$<TARGET_FILE:odd_subjects>")
  add_dependencies(test_command fpassay my_bf16 odd_subjects)
endif()
