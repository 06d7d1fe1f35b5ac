/* Recorded results as people and their tools write them. In e4m3fn 1 is 38, 2 is 40 and 448 is 7E;
 * in f16 1 is 3C00. */
#include "named.h"

#include <fpassay/report.h>
#include <fpassay/verify.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PASSES, FAILS, REFUSED };
static char folder[64], said[4096];

static void enter_folder(void) {
    strcpy(folder, "/tmp/fpassay-verify-XXXXXX");
    REQUIRE(mkdtemp(folder) && chdir(folder) == 0, "cannot make %s", folder);
}

static void leave_folder(void) { REQUIRE(rmdir(folder) == 0, "%s is not empty", folder); }

static void write_file(const char *name, const char *bytes, size_t size) {
    FILE *out = fopen(name, "w");
    REQUIRE(out && fwrite(bytes, 1, size, out) == size && fclose(out) == 0, "cannot write %s",
            name);
}

static fpa_verify_request request_for(const char *from, const char *to) {
    return (fpa_verify_request){conversion_named(from, to, FPA_RNE, FPA_OVERFLOW_IEEE),
                                .file = "r.txt"};
}

/* `said` gets the report or the error. */
static int verify(const fpa_verify_request *request) {
    fpa_results results;
    fpa_error error;
    const bool ran = fpa_verify(request, &results, &error);
    unlink(request->file), unlink("v.txt");
    FILE *out = fmemopen(said, sizeof said - 1, "w");
    REQUIRE(out, "no stream");
    if (ran)
        fpa_report_text(out, &results, "fpassay");
    else
        fputs(error.message, out);
    fclose(out);
    if (!ran)
        return REFUSED;
    const fpa_verdict verdict = fpa_results_verdict(&results);
    fpa_results_free(&results);
    REQUIRE(verdict != FPA_SKIPPED, "%s", said);
    return verdict == FPA_PASS ? PASSES : FAILS;
}

#define THREE "Vectors: 3. "
#define TITLED "Vectors: 3; title lines passed over: 1. "
#define JSON(vectors) "{\"format_version\":1,\"count\":2,\"vectors\":[\n" vectors
#define ONE "{\"input\":\"0x3c00\",\"result\":\"0x38\",\"class\":\"exact\"}"
#define INPUTS "3C00 FF\n4000 FF\n0000 FF\n"

// clang-format off
static const struct {
    const char *text, *vectors;
    int outcome;
    const char *shows;
} files[] = {
    {"3C00 38\n4000 40\n0000 00\n", NULL, PASSES, THREE},
    {"\xef\xbb\xbf" "0x3c00,0x38\r\n\r\n0X4000,0X40\r\n0x0,0x0\r\n,\r\n", NULL, PASSES, THREE},
    {"3C00\t38\r4000\t\t40 # two\r// none\r/* nor\rhere */ 0000\t00", NULL, PASSES, THREE},
    {"\"3C00\";\"38\"\n \"4000\" ; 40\n0;0;\n", NULL, PASSES, THREE},
    {"16'h3C00 8'h38\n16'h40_00 8'h40\n0 0\n", NULL, PASSES, THREE},
    {"Results of f16 to e4m3, 2026\nResult,expected,Input\n38,FF,3C00\n40,,4000\n00,FF,0000\n", NULL, PASSES, TITLED},
    {"@0 3C00_38\n4000_40\n@2\n000000\n", NULL, PASSES, THREE},
    {"3C00 38 00\n3C01 38 01\n7BFF 7F 05\n", NULL, PASSES, "Flags were judged"},
    {"3C00 38\n3C00 38\n7E00 FF\n", NULL, PASSES, "Inputs: 2. "},
    {JSON(ONE ",\n{\"result\":64,\"input\":16384}\n]}\n"), NULL, PASSES, "Vectors: 2. "},
    {"38\n40\n00\n", INPUTS, PASSES, THREE},
    {"[" ONE "]", NULL, PASSES, "Vectors: 1. "},
    {"VCD info: dumpfile d.vcd opened for output.\n3C00 38\ntb.v:31: $finish called at 20 (1ps)\n", NULL, PASSES, "Vectors: 1; title lines passed over: 2."},
    {"3C00 38\n- bench.sv:88: Verilog $finish\nall done\n", NULL, PASSES, "Vectors: 1; "},
    {"3C00 38\n$finish called from file \"tb.v\", line 31.\n", NULL, PASSES, "Vectors: 1; "},
    {"# vsim -c tb\n# run -all\n# 3C00 38\n# 4000 40\n# ** Note: $finish    : tb.v(9)\n#    Time: 20 ns  Iteration: 0  Instance: /tb\n", NULL, PASSES, "Vectors: 2; "},
    {"3C00 38\n01_tb.v:9: $finish called at 2 (1s)\n", NULL, PASSES, "Vectors: 1; "},
    {"3C00_38\n01_tb.v:9: $finish called at 2 (1s)\n", NULL, PASSES, "Vectors: 1; "},
    {"3C00_38\ndecade_tb.v:9: $finish called at 2 (1s)\n", NULL, PASSES, "Vectors: 1; "},
    {"3C00 38\n/home/a b/tb.v:9: $finish called at 2 (1s)\n", NULL, PASSES, "Vectors: 1; "},
    {"3C00 38\n- my tb.v:9: Verilog $finish\n", NULL, PASSES, "Vectors: 1; "},
    {"38 00\n40 00\n00 00\n", INPUTS, PASSES, "Flags were judged"},
    {"3C00 38\n4000 40\n0000 00\n", "3C00\n4000\n0000\n", PASSES, THREE},

    {"3C00 38\n4000 40\n0000 80\n", NULL, FAILS, "1 of 3 inputs wrong, by at most 0 ranks; first at r.txt:3"},
    {"3C00 38 00\n3C01 38 00\n", NULL, FAILS, "flags (1)"},
    {"3C40 38 00\n0001 00 01\n7BFF 7F 15\n3C00 38 01\n", NULL, FAILS,
     "are not: inexact is missing on tie; inexact is raised wrongly on exact; underflow is missing on zero; invalid is raised wrongly on overflow\n"},
    {"3C00 38 07\n0000 00 07\n", NULL, FAILS, "are not: inexact, underflow, overflow are raised wrongly on exact, zero\n"},
    {"0000 xx\n3C00 39\n", NULL, FAILS, "unexplained (1): so few inputs"},
    {"3C00 38\n4000 41\ntb.v:31: $finish called at 20 (1ps)\n", NULL, FAILS, "Mismatches: 1."},
    {"3C00 38\n3C00 39\n3C00 39\n3C00 3A\n3C00 38\n", NULL, FAILS, "Inputs: 1. Mismatches: 1."},
    {"3C00 38\n4000 40\n0000 xx\n", NULL, FAILS, "x or z digits, first at r.txt:3"},
    {"0000 0x\n4000 40\n", NULL, FAILS, "x or z digits, first at r.txt:1"},
    {"0x00 00\n4000 40\n", NULL, REFUSED, "r.txt:1: the 0x of this input may be"},
    {"4000 40\n0x00 00\n", NULL, FAILS, "x or z digits, first at r.txt:2"},
    {"ZZZZ zz\n4000 40\n", NULL, FAILS, "x or z digits, first at r.txt:1"},
    {"FF\nFF\nFF\n", INPUTS, FAILS, "Mismatches: 3."},
    {"input,expected,got\n3C00,38,39\n", NULL, FAILS, "Mismatches: 1."},
    {"id,input,result\n1,3C00,38\n#2,4000,41\n", NULL, FAILS, "Mismatches: 1."},
    {"input,result,note\n3C00,38,logs/*\n4000,41,\n0000,00,*/\n", NULL, FAILS, "Mismatches: 1."},
    {"3C00,38\n#SPILL!,39\n", NULL, REFUSED, "r.txt:2"},
    {"3C00,38\n########,39\n", NULL, REFUSED, "r.txt:2"},
    {"input,,result\n3C00,39,38\n", NULL, REFUSED, "column 2 has no name"},
    {"Infinity,00,00\n3C00,38,00\n", NULL, REFUSED, "r.txt:1"},
    {"in_hex,ref_hex,dut_hex\n3C00,38,38\n", NULL, REFUSED, "'in_hex' is not known"},
    {"input,result,note\n3C00,38,tie; even\n#4000,41\n", NULL, PASSES, "Vectors: 1. "},
    {"FP16,FP8\n---- ----\n3C00,38\n4000,40\n0000,00\n", NULL, PASSES, TITLED},

    {"", NULL, REFUSED, "r.txt: it holds no vectors"},
    {"# nothing\ninput,result\n", NULL, REFUSED, "r.txt:2: it holds no vectors"},
    {"3C00 38\n0000 0", NULL, REFUSED, "r.txt:2: the last line is short"},
    {"3C00 38\n40", NULL, REFUSED, "r.txt:2: 1 field, where the first vector has 2; the file is truncated"},
    {"3C00 38\n4000 40 00\n", NULL, REFUSED, "r.txt:2: 3 fields"},
    {"3C00 38\n4000 40\n4000 140\n", NULL, REFUSED, "r.txt:3: result 0x140 does not fit e4m3fn"},
    {"10000000000003C00 38\n", NULL, REFUSED, "r.txt:1: input 10000000000003C00 does not fit"},
    {"3C00 38\n4000 40\n4000 4G\n", NULL, REFUSED, "r.txt:3: result '4G' is not a hex code"},
    {"1E+05,03\n3C00,38\n", NULL, REFUSED, "r.txt:1: input '1E+05' is a code that a spreadsheet"},
    {"3C00;38\n1,00E+05;03\n", NULL, REFUSED, "r.txt:2: input '1,00E+05' is a code that a spreadsheet"},
    {"3C00,38\n100000,03\n", NULL, REFUSED, "r.txt:2: input 0x100000 does not fit"},
    {"3C00,38\n1,0\n000A,0\n", NULL, REFUSED, "r.txt:2: a code has lost its leading zeros"},
    {"3C00,38\n#N/A,40\n", NULL, REFUSED, "r.txt:2: input '#N/A' is not"},
    {"3C0O 39\n4000 40\n", NULL, REFUSED, "r.txt:1: input '3C0O' is not"},
    {"C000 ERROR\n4000 40\n", NULL, REFUSED, "r.txt:1: result 'ERROR' is not"},
    {"UUUU UU\n4000 40\n", NULL, REFUSED, "r.txt:1: input 'UUUU' is not"},
    {"NaN,NaN\n4000,40\n", NULL, REFUSED, "r.txt:1: input 'NaN' is not"},
    {"one 39\n4000 40\n", NULL, REFUSED, "r.txt:1: input 'one' is not"},
    {"Result: 3C00 39\n4000 40\n", NULL, REFUSED, "r.txt:1: input 'Result:' is not"},
    {"3C00 38\nend of run\n", NULL, REFUSED, "r.txt:2: input 'end' is not"},
    {"3C00 38\n/* 4000 41\n", NULL, REFUSED, "comment is not closed"},
    {"3C00_38\n@5\n4000_40\n", NULL, REFUSED, "r.txt:2: address @5"},
    {"input,result,got\n3C00,38,39\n", NULL, REFUSED, "two columns stand for 'result'"},
    {"input,result,dut\n3C00,38,39\n", NULL, REFUSED, "column 'dut' is not known"},
    {"input,expected\n3C00,38\n", NULL, REFUSED, "no column 'result'"},
    {"\xff\xfe" "3", NULL, REFUSED, "UTF-16"},
    {"3C00 38\n%Error: tb.v:9: Verilog $stop\n", NULL, REFUSED, "r.txt:2: the simulator reports an error"},
    {"VCD info: d.vcd\n3C00 38\nSegmentation fault (core dumped)\n", NULL, REFUSED, "cut short"},
    {"VCD info: d.vcd\n3C00 38\nKilled\n", NULL, REFUSED, "r.txt:3"},
    {"3C00 38\ntimed out\ntb.v:9: $finish called at 2 (1s)\n", NULL, REFUSED, "r.txt:2"},
    {"3C00 38\nERROR: timeout\ntb.v:9: $finish called at 2 (1s)\n", NULL, REFUSED, "r.txt:2: the simulator reports"},
    {"3C00 38\ntb.v:9: $finish called at 2 (1s)\nFATAL timeout\n", NULL, REFUSED, "r.txt:3: the simulator reports"},
    {"ERROR: no reset\n3C00 38\n", NULL, REFUSED, "r.txt:1: the simulator reports"},
    {"3C00 38\ntb.v:9: $finish called at 2 (1s)\n4000 40\nKilled\n", NULL, REFUSED, "r.txt:4"},
    {"3C00 38\ntb.v:9: $finish called at 2 (1s)\nall done\n4000 40\n", NULL, REFUSED, "r.txt:3"},
    {"3C00 38\nend of run\n4000 40\n- tb.v:9: Verilog $finish\n", NULL, REFUSED, "r.txt:2: input 'end' is not"},
    {"3C00 38\n4000 4tb.v:31: $finish called at 20 (1ps)\n", NULL, REFUSED, "r.txt:2"},
    {"3C00_38\n4000_41tb.v:31: $finish called at 20 (1ps)\n", NULL, REFUSED, "r.txt:2: a vector runs into"},
    {"3C00_38\n@1 4000_41tb.v:31: $finish called at 20 (1ps)\n", NULL, REFUSED, "r.txt:2"},
    {"name,input,result\nt,3C00,38\nu,4000,41tb.v:31: $finish called at 20 (1ps)\n", NULL, REFUSED, "r.txt:3"},
    {"0011110000000000 00111000\n", NULL, REFUSED, "the column looks binary"},
    {"16'b0011110000000000 8'b00111000\n", NULL, REFUSED, "is binary"},
    {"0 0\n15360 56\n", NULL, REFUSED, "the column looks decimal"},
    {"3C00 38\n", "3C00 38 00\n", REFUSED, "the flags that were sent or asked for must come back"},
    {"38\n", "input,result,flags\n3C00,38,00\n", REFUSED, "must come back"},
    {"38\n", "# fpassay {\"conversion\":{\"round\":\"rna\"}}\n3C00\n", REFUSED, "v.txt: it states round \"rna\""},
    {"38\n", NULL, REFUSED, "results alone need --vectors"},
    {"38\n40\n", INPUTS, REFUSED, "r.txt:2: it is truncated after 2 results, with none for v.txt:3"},
    {"38\n40\n00\n00\n", INPUTS, REFUSED, "r.txt:4: a result too many"},
    {"3C00 38\n0000 00\n4000 40\n", INPUTS, REFUSED, "r.txt:2: its input is not that of v.txt:2"},
    {"# fpassay {\"count\":2}\n3C00 38\n", NULL, REFUSED, "so it is truncated"},
    {"# fpassay {\"format_version\":2}\n3C00 38\n", NULL, REFUSED, "format_version"},
    {"# fpassay {\"conversion\":{\"round\":\"rtz\"}}\n3C00 38\n", NULL, REFUSED, "states round \"rtz\", but the options give \"rne\""},
    {JSON(ONE ",\n" ONE), NULL, REFUSED, "r.txt:3: the JSON is truncated"},
    {JSON(ONE ",\n{\"input\":\"0x0\"}]}"), NULL, REFUSED, "r.txt:3: 'result' is missing"},
    {JSON(ONE "]}"), NULL, REFUSED, "count is 2"},
    {"0000 1400 00\n", NULL, REFUSED, "run table is truncated: it stops before 0x1401"},
    {"0000 1400 00\n1402 FFFF 01\n", NULL, REFUSED, "r.txt:2: this run must go upward from 0x1401"},
};
// clang-format on

START_TEST(file_gives_its_outcome) {
    fpa_verify_request request = request_for("f16", "e4m3fn");
    write_file("r.txt", files[_i].text, strlen(files[_i].text));
    if (files[_i].vectors)
        write_file(request.vectors = "v.txt", files[_i].vectors, strlen(files[_i].vectors));
    const int outcome = verify(&request);
    REQUIRE(outcome == files[_i].outcome && strstr(said, files[_i].shows), "%s\ngave %d: %s",
            files[_i].text, outcome, said);
}
END_TEST

/* The third line goes the fast way if it can. From e2m1 to itself, a code stays as it is. */
START_TEST(every_byte_is_read_alike_by_both_ways) {
    const fpa_verify_request request = request_for("e2m1", "e2m1");
    char text[] = "1 1\n2 2\nA ?\n3 3\n";
    for (int byte = 0; byte < 256; byte++) {
        text[10] = (char)byte;
        write_file("r.txt", text, sizeof text - 1);
        const int wanted = byte == 'a' || byte == 'A'                         ? PASSES
                           : byte && strchr("0123456789bcdefBCDEFxXzZ", byte) ? FAILS
                                                                              : REFUSED;
        REQUIRE(verify(&request) == wanted, "byte %d: %s", byte, said);
    }
}
END_TEST

/* Cutting off the low byte of an f16 is rounding to e5m2 toward zero. NaNs are left out. */
START_TEST(many_wrong_results_are_counted_and_named) {
    fpa_verify_request request = request_for("f16", "e5m2");
    FILE *out = fopen("r.txt", "w");
    REQUIRE(out, "cannot write");
    for (unsigned i = 0; i < 2 * 0x7c00; i += 7)
        fprintf(out, "%04X %02X\n%04X %02X\n", i / 2, i / 2 >> 8, i / 2, i / 2 >> 8);
    fclose(out);
    REQUIRE(verify(&request) == FAILS && strstr(said, "toward zero (rtz), on every input tried") &&
                strstr(said, "Vectors: 18,140; repeats: 9,070. Directed set: 9,070 of 65,536") &&
                strstr(said, "(sampled)"),
            "%s", said);
}
END_TEST

/* Past the inputs that are remembered, in order and out of it. Every f32 from 1 to 1.0625 is 38. */
START_TEST(one_bad_line_in_a_long_file_is_found) {
    enum { LINES = 200000, BAD = LINES - 1000 };
    static const char *const slips[] = {"38 01", "39 01", "38 00", "x8 01"};
    const fpa_verify_request request = request_for("f32", "e4m3fn");
    FILE *out = fopen("r.txt", "w");
    REQUIRE(out, "cannot write");
    for (unsigned line = 1; line <= LINES; line++)
        fprintf(out, "%08X %s\n", 0x3f800000 + (_i % 2 ? line : LINES + 1 - line),
                slips[line == BAD ? _i / 2 : 0]);
    fclose(out);
    const int outcome = verify(&request);
    REQUIRE(_i < 2 ? outcome == PASSES
                   : outcome == FAILS && strstr(said, "r.txt:199000") &&
                         strstr(said, "Mismatches: 1."),
            "%s", said);
    REQUIRE(strstr(said, "Inputs: 200,000") && (strstr(said, "every repeat") == NULL) == _i % 2,
            "%s", said);
}
END_TEST

START_TEST(only_every_input_is_exhaustive) {
    const fpa_verify_request request = request_for("e2m1", "e2m1");
    char text[] =
        "F F\n1 1\n2 2\n3 3\n4 4\n5 5\n6 6\n7 7\n8 8\n9 9\nA A\nB B\nC C\nD D\nE E\n0 0\n";
    write_file("r.txt", text, sizeof text - 1);
    REQUIRE(verify(&request) == PASSES && strstr(said, "tried every input: 1"), "%s", said);
    text[0] = text[2] = '1';
    write_file("r.txt", text, sizeof text - 1);
    REQUIRE(verify(&request) == PASSES && strstr(said, "tried every input: 0"), "%s", said);
}
END_TEST

START_TEST(a_run_table_that_is_all_wrong_fails) {
    const fpa_verify_request request = request_for("f64", "e2m1");
    static const char text[] = "0000000000000000 FFFFFFFFFFFFFFFF 1\n";
    write_file("r.txt", text, sizeof text - 1);
    REQUIRE(verify(&request) == FAILS && strstr(said, "(every input)"), "%s", said);
}
END_TEST

START_TEST(a_line_past_the_limit_is_refused) {
    const fpa_verify_request request = request_for("e2m1", "e2m1");
    FILE *out = fopen("r.txt", "w");
    REQUIRE(out, "cannot write");
    fprintf(out, "1 1\n#%*s\n", 4 << 20, "");
    fclose(out);
    REQUIRE(verify(&request) == REFUSED && strstr(said, "r.txt:2: ") && strstr(said, "longer than"),
            "%s", said);
}
END_TEST

Suite *fpa_test_suite(void) {
    Suite *suite = suite_create("verify");
    TCase *tests = fpa_test_case(suite, "files"), *longer = fpa_test_case(suite, "long");
    tcase_set_tags(longer, "long");
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
    tcase_add_checked_fixture(longer, enter_folder, leave_folder);
    tcase_add_loop_test(tests, file_gives_its_outcome, 0, COUNT(files));
    tcase_add_test(tests, only_every_input_is_exhaustive);
    tcase_add_test(tests, a_line_past_the_limit_is_refused);
    tcase_add_test(longer, many_wrong_results_are_counted_and_named);
    tcase_add_test(longer, every_byte_is_read_alike_by_both_ways);
    tcase_add_test(longer, a_run_table_that_is_all_wrong_fails);
    tcase_add_loop_test(longer, one_bad_line_in_a_long_file_is_found, 0, 8);
    return suite;
}
