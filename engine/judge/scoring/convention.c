#include "engine/judge/scoring/convention.h"

#include <ctype.h>
#include <math.h>

#include "engine/judge/decimal.h"
#include "engine/judge/scoring/group.h"
#include "lib/scope.h"

enum {
	EXIT_WRONG_ANSWER = 1,
	EXIT_WRONG_FORM = 2,
	TESTLIB_DIRT = 4,
	TESTLIB_POINTS = 7,
	TESTLIB_EARLY_END = 8,
	TESTLIB_TESTSYS_BASE = 50,
	KATTIS_ACCEPTED = 42,
	KATTIS_REJECTED = 43,
};

const char *const convention_names[CONVENTION_COUNT] = { "plain", "testlib", "kattis", "cms",
							 "qduoj", "dmoj",    "coci",   "hustoj",
							 "peg",	  "hydro" };
const char *const points_unit_names[POINTS_UNIT_COUNT] = { "absolute", "percent", "fraction",
							   "fraction_or_percent" };

static const struct checker_word accepted = { VERDICT_OK, .credit = 1 };
static const struct checker_word rejected = { .verdict = VERDICT_WRONG_ANSWER };

static struct checker_word failed(const char *fault)
{
	return (struct checker_word){ VERDICT_CHECKER_ERROR, .fault = fault };
}

static struct checker_word fraction(double part)
{
	if (!(part >= 0 && part <= 1))
		return failed("gave a share that is not between none and all");
	return part > 0 ? (struct checker_word){ VERDICT_OK, .credit = part } : rejected;
}

static void skip(struct bytes *text, size_t size)
{
	*text = (struct bytes){ text->data + size, text->size - size };
}

struct bytes take_token(struct bytes *text)
{
	while (text->size && isspace((unsigned char)*text->data))
		skip(text, 1);
	struct bytes token = { text->data, 0 };
	while (token.size < text->size && !isspace((unsigned char)token.data[token.size]))
		token.size++;
	skip(text, token.size);
	return token;
}

/* Without the mark. With none, it is all of the text. */
static struct bytes take_until(struct bytes *text, char mark)
{
	const char *end = memchr(text->data, mark, text->size);
	struct bytes part = { text->data, end ? (size_t)(end - text->data) : text->size };
	skip(text, part.size + !!end);
	return part;
}

static bool take_prefix(struct bytes *text, const char *prefix)
{
	bool found = text->size >= strlen(prefix) && !memcmp(text->data, prefix, strlen(prefix));
	skip(text, found ? strlen(prefix) : 0);
	return found;
}

bool read_score(struct bytes text, double *score)
{
	struct decimal number = { 0 };
	for (size_t i = 0; i < text.size; i++)
		decimal_feed(&number, text.data[i]);
	long double value;
	if (!decimal_value(&number, &value) || fabsl(value) > MAX_SCORE)
		return false;
	*score = (double)value;
	return true;
}

static struct checker_word read_plain([[maybe_unused]] const struct checker *checker,
				      const struct checker_end *end)
{
	if (end->code == EXIT_WRONG_ANSWER || end->code == EXIT_WRONG_FORM)
		return rejected;
	return end->code ? failed(NULL) : accepted;
}

/* A checker may write notes of its own first, and what follows may quote the program. */
static struct bytes testlib_line(struct bytes errors)
{
	static const char *const starts[] = { "ok ",	 "wrong ",	    "FAIL ",
					      "points ", "unexpected eof ", "partially correct (" };
	while (errors.size) {
		struct bytes line = take_until(&errors, '\n'), rest = line;
		for (size_t i = 0; i < COUNT_OF(starts); i++)
			if (take_prefix(&rest, starts[i]))
				return line;
	}
	return errors;
}

static struct checker_word read_points(const struct checker *checker, struct bytes line)
{
	double points;
	if (!take_prefix(&line, "points ") || !read_score(take_token(&line), &points))
		return failed("exited with code 7, but wrote no points");
	bool is_percent = checker->points == POINTS_PERCENT ||
			  (checker->points == POINTS_FRACTION_OR_PERCENT && points > 1);
	if (checker->points != POINTS_ABSOLUTE)
		return fraction(is_percent ? points / 100 : points);
	return points < 0
		       ? failed("gave points below zero")
		       : (struct checker_word){ VERDICT_OK, .has_points = true, .credit = points };
}

static struct checker_word read_testlib(const struct checker *checker,
					const struct checker_end *end)
{
	struct bytes line = testlib_line(end->errors), rest = line;
	double percent;
	/* Its exit code is the number, so by itself it would read as another verdict. */
	if (take_prefix(&rest, "partially correct (") &&
	    read_score(take_until(&rest, ')'), &percent) &&
	    (end->code == percent || end->code == percent + TESTLIB_TESTSYS_BASE))
		return fraction(percent / 100);
	if (end->code == TESTLIB_POINTS)
		return read_points(checker, line);
	return end->code == TESTLIB_DIRT || end->code == TESTLIB_EARLY_END
		       ? rejected
		       : read_plain(checker, end);
}

/* Hydro takes testlib's word from the start of stderr, whatever the exit code. */
static struct checker_word read_hydro([[maybe_unused]] const struct checker *checker,
				      const struct checker_end *end)
{
	struct bytes text = end->errors;
	double part;
	if (take_prefix(&text, "ok "))
		return accepted;
	if (take_prefix(&text, "points ") || take_prefix(&text, "partially correct (")) {
		text = take_token(&text);
		return read_score(take_until(&text, ')'), &part)
			       ? fraction(part > 1 ? part / 100 : part)
			       : failed("gave points that are no number");
	}
	if (take_prefix(&text, "wrong ") || take_prefix(&text, "unexpected eof "))
		return rejected;
	return failed("gave none of testlib's verdicts at the start of its stderr");
}

static struct checker_word read_score_files(const struct checker *checker,
					    const struct checker_end *end)
{
	struct checker_word word = { VERDICT_OK, end->score.data != NULL, .accepts_partial = true };
	if (!end->score.data && !end->multiplier.data)
		return checker->score_file == SCORE_FILE_REQUIRED && !end->has_next_pass
			       ? failed("accepted, but wrote no score.txt")
			       : accepted;
	if (end->score.data && end->multiplier.data)
		return failed("wrote both score.txt and score_multiplier.txt");
	if (!read_score(bytes_trim(word.has_points ? end->score : end->multiplier), &word.credit))
		return failed("wrote a score that is not a number");
	return word.has_points || (word.credit >= 0 && word.credit <= 1) ? word
									 : fraction(word.credit);
}

static struct checker_word read_kattis(const struct checker *checker, const struct checker_end *end)
{
	bool reads_score = checker->score_file != SCORE_FILE_IGNORED;
	if (end->code == KATTIS_ACCEPTED)
		return reads_score ? read_score_files(checker, end) : accepted;
	if (end->code != KATTIS_REJECTED)
		return failed(NULL);
	if (end->has_next_pass)
		return failed("rejected, but wrote nextpass.in");
	/* Legacy validators that must always give a score often write 0 as they reject. */
	double score;
	bool gives_zero = checker->score_file == SCORE_FILE_REQUIRED && end->score.data &&
			  read_score(bytes_trim(end->score), &score) && score == 0;
	return reads_score && ((end->score.data && !gives_zero) || end->multiplier.data)
		       ? failed("rejected, but wrote a score")
		       : rejected;
}

static struct checker_word read_cms([[maybe_unused]] const struct checker *checker,
				    const struct checker_end *end)
{
	struct bytes output = end->output;
	double outcome;
	if (end->code)
		return failed(NULL);
	return read_score(bytes_trim(take_until(&output, '\n')), &outcome)
		       ? fraction(outcome)
		       : failed("did not print a number");
}

static struct checker_word read_zero_or_one(const struct checker *checker,
					    const struct checker_end *end)
{
	return end->code == EXIT_WRONG_FORM ? failed(NULL) : read_plain(checker, end);
}

static struct checker_word read_coci(const struct checker *checker, const struct checker_end *end)
{
	if (end->code != TESTLIB_POINTS)
		return read_plain(checker, end);
	for (struct bytes errors = end->errors; errors.size;) {
		struct bytes line = take_until(&errors, '\n');
		double part, whole;
		if (take_prefix(&line, "partial ") && read_score(take_until(&line, '/'), &part) &&
		    read_score(take_token(&line), &whole) && whole > 0)
			return part == 0 && checker->accepts_partial
				       ? (struct checker_word){ .verdict = VERDICT_OK }
				       : fraction(part / whole);
	}
	return failed("exited with code 7, but wrote no fraction");
}

static struct checker_word read_hustoj([[maybe_unused]] const struct checker *checker,
				       const struct checker_end *end)
{
	return end->code ? rejected : accepted;
}

/* Two lines in a row that are numbers give a fraction, whichever of its two codes it exits with. */
static struct checker_word read_peg(const struct checker *checker, const struct checker_end *end)
{
	struct checker_word word = read_zero_or_one(checker, end);
	struct bytes output = end->output;
	double whole = NAN;
	while (output.size && word.verdict != VERDICT_CHECKER_ERROR) {
		double part = whole;
		if (!read_score(bytes_trim(take_until(&output, '\n')), &whole))
			whole = NAN;
		if (whole > 0 && part > 0)
			return fraction(part / whole);
	}
	return word;
}

static const char *input_last[] = { "{answer}", "{output}", "{input}" };
static const char *output_first[] = { "{input}", "{output}", "{answer}" };
static const char *answer_first[] = { "{input}", "{answer}", "{output}" };
static const char *with_feedback[] = { "{input}", "{answer}", "{feedback}" };

static const struct {
	struct strings paths;
	struct checker_word (*read)(const struct checker *checker, const struct checker_end *end);
} conventions[CONVENTION_COUNT] = {
	[CONVENTION_PLAIN] = { { output_first, 3 }, read_plain },
	[CONVENTION_TESTLIB] = { { output_first, 3 }, read_testlib },
	[CONVENTION_KATTIS] = { { with_feedback, 3 }, read_kattis },
	[CONVENTION_CMS] = { { answer_first, 3 }, read_cms },
	[CONVENTION_QDUOJ] = { { output_first, 2 }, read_zero_or_one },
	[CONVENTION_DMOJ] = { { output_first, 3 }, read_zero_or_one },
	[CONVENTION_COCI] = { { output_first, 3 }, read_coci },
	[CONVENTION_HUSTOJ] = { { answer_first, 3 }, read_hustoj },
	[CONVENTION_PEG] = { { input_last, 3 }, read_peg },
	[CONVENTION_HYDRO] = { { output_first, 3 }, read_hydro },
};

struct strings convention_paths(const struct checker *checker)
{
	return checker->paths.items ? checker->paths : conventions[checker->convention].paths;
}

struct checker_word convention_read(const struct checker *checker, const struct checker_end *end)
{
	struct checker_word word = conventions[checker->convention].read(checker, end);
	word.accepts_partial |= checker->accepts_partial;
	return word;
}
