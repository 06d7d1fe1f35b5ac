add_executable(fpassay src/bench.c src/check.c src/convert.c src/formats.c src/main.c src/options.c
                       src/progress.c)
target_link_libraries(fpassay PRIVATE fpassay_conformance fpassay_tools fpassay_vectors)
target_compile_definitions(fpassay PRIVATE FPASSAY_VERSION="${PROJECT_VERSION}")
set_target_properties(fpassay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
