fpa_room(fpassay_reports
  SOURCES failure_text.c json.c output_file.c report_json.c report_text.c result.c wording.c
  PUBLIC fpassay_oracle PkgConfig::JANSSON)

fpa_test(test_reports LIBRARIES fpassay_reports)
