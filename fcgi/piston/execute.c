/* POST /api/v2/execute */
#include "engine/runner.h"
#include "fcgi/piston/piston.h"
#include "fcgi/piston/profile.h"
#include "fcgi/piston/reply.h"
#include "fcgi/piston/request.h"
#include "fcgi/piston/requirements.h"

/* `compile` is NULL for a language without that stage. */
static void reply_stages(struct http *http, const struct language *language,
			 const struct stage_result *compile, const struct stage_result *run)
{
	json_object *reply = json_object_new_object();
	bool scripticx = profile_is_scripticx(http->caller.settings);
	/* Its judge scores no other reply as a time limit. */
	if (scripticx &&
	    (run->verdict == VERDICT_TIME_LIMIT || run->verdict == VERDICT_WALL_TIME_LIMIT)) {
		json_add_text(reply, "error", "execution_timeout");
		json_add_text(reply, "message", piston_outcome(run).message);
		http_reply(http, 504, reply);
		return;
	}
	/* Piston repeats a failed compile as the run, which ScripticX would print twice. */
	bool repeats = compile && run->verdict == VERDICT_SKIPPED && !scripticx;
	if (compile)
		json_add(reply, "compile", piston_stage_reply(compile));
	json_add(reply, "run", piston_stage_reply(repeats ? compile : run));
	json_add_text(reply, "language", language->id);
	json_add_text(reply, "version", language->version);
	http_reply(http, 200, reply);
}

int piston_execute(struct http *http, struct error *err)
{
	struct settings settings;
	struct reader reader = { .arena = &http->arena,
				 .settings = &settings,
				 .catalog = http->catalog };
	auto_job struct job job = { 0 };
	if (profile_apply(http->caller.settings, &settings, err) < 0 ||
	    piston_read_job(reader, http->body, PISTON_BATCH, &job, err) < 0 ||
	    requirements_add(&job, &settings, &http->arena, err) < 0 || job_detach(&job, err) < 0)
		return -1;
	http_drop_body(http);

	auto_job_result struct job_result result = JOB_RESULT_EMPTY;
	if (job_run(&http->caller, &job, NULL, &result, err) < 0)
		return -1;
	const struct language *language = job.program.language;
	const struct stage_result *compile =
		language_is_compiled(language) ? &result.build.compile : NULL;
	/* Clients know a failed compile, so that is what a failed install looks like. */
	reply_stages(http, language, stage_failed(&result.installer) ? &result.installer : compile,
		     &result.run);
	return 0;
}
