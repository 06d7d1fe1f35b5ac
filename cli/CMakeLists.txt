fpa_room(fpassay_cli
  PUBLIC fpassay_conformance PRIVATE fpassay_tools fpassay_vectors)
target_compile_definitions(fpassay_cli PRIVATE FPASSAY_VERSION="${PROJECT_VERSION}")
set_property(SOURCE src/companions.c PROPERTY COMPILE_DEFINITIONS
  FPASSAY_HAS_CUDA=$<TARGET_EXISTS:fpassay_cuda> FPASSAY_BIN_TO_LIB="${bin_to_lib}"
  FPASSAY_LIB_TO_PACKAGE="${lib_to_package}")

add_executable(fpassay src/main.c)
target_link_libraries(fpassay PRIVATE fpassay_cli)
add_dependencies(fpassay fpassay_library)
set_target_properties(fpassay PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

fpa_test(test_command LIBRARIES PkgConfig::JANSSON)
if(FPASSAY_TESTS)
  set_tests_properties(test_command PROPERTIES COST 90) # the longest start first
  # The other tests take the instruction sets that the CPU has. These say which it lacks.
  foreach(isa avx2 avx512 neon)
    add_test(NAME test_isa_${isa} COMMAND fpassay check --isa ${isa} --from f16 --to e4m3fn --level quick)
    set_tests_properties(test_isa_${isa} PROPERTIES SKIP_REGULAR_EXPRESSION "available here: ")
  endforeach()
  add_library(odd_subjects MODULE tests/odd_subjects.c)
  add_library(rounds_up_on_load MODULE tests/rounds_up_on_load.c)
  target_link_libraries(rounds_up_on_load PRIVATE m)
  add_executable(column_filter tests/column_filter.c)
  add_dependencies(test_command column_filter rounds_up_on_load)
  target_compile_definitions(test_command PRIVATE FPASSAY_FOLDER="$<TARGET_FILE_DIR:fpassay>"
    EXAMPLE_PATH="$<TARGET_FILE:my_bf16>" ODD_PATH="$<TARGET_FILE:odd_subjects>"
    EXAMPLES_FOLDER="$<TARGET_FILE_DIR:my_bf16>")
  add_dependencies(test_command fpassay my_bf16 odd_subjects filter one_value round_trip stochastic)
endif()
