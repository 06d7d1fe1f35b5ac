fpa_room(fpassay_binding PRIVATE fpassay_cli fpassay_tools fpassay_vectors)
# cli/src/companions.c looks here.
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/fpassay ${CMAKE_CURRENT_BINARY_DIR}/fpassay SYMBOLIC)

# `make test` fills this environment; CMake installs nothing.
set(FPASSAY_TEST_PYTHON ${PROJECT_SOURCE_DIR}/build/python-tools/bin/python CACHE FILEPATH
    "A Python with pytest, NumPy and ml_dtypes")
if(FPASSAY_TESTS)
  set(environment PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR} FPASSAY=$<TARGET_FILE:fpassay>
                  FPASSAY_LIBRARY=$<TARGET_FILE:fpassay_library>)
  if(FPASSAY_SANITIZE)
    # The sanitizer must be loaded before Python, which frees little at exit.
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so OUTPUT_VARIABLE asan
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    list(APPEND environment LD_PRELOAD=${asan} ASAN_OPTIONS=detect_leaks=0
                            "PYTEST_ADDOPTS=-k 'not every_input'")
  endif()
  # With no Python the status is 5, which is also pytest's when it skips a whole file.
  set(pytest sh -c "test -x \"$0\" && exec \"$0\" \"$@\" || exit 5" ${FPASSAY_TEST_PYTHON}
             -m pytest -q -rs -p no:cacheprovider)
  file(GLOB files CONFIGURE_DEPENDS tests/test_*.py ${PROJECT_SOURCE_DIR}/examples/test_*.py)
  foreach(path IN LISTS files)
    get_filename_component(name ${path} NAME_WE)
    string(REPLACE test_ test_python_ name ${name})
    add_test(NAME ${name} COMMAND ${pytest} ${path} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 5)
  endforeach()
  set_tests_properties(test_python_docs PROPERTIES COST 100) # the longest start first
endif()
