add_executable(encode encode.c)
target_link_libraries(encode PRIVATE fpassay_kernels)

add_library(my_bf16 MODULE my_bf16.c)
set_target_properties(my_bf16 PROPERTIES PREFIX "")

if(FPASSAY_TESTS)
  # 1 is 0x38; -0.3 is nearest to -0.3125; 1000 saturates to 448.
  add_test(NAME example_encode COMMAND encode)
  set_tests_properties(example_encode PROPERTIES PASS_REGULAR_EXPRESSION "^38 aa 7e\n$")
endif()
