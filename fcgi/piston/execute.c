/* POST /api/v2/execute */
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

static int run_and_reply(struct http *http, struct job *job, struct strings requirements,
			 struct error *err)
{
	const struct language *language = job->program.language;
	auto_layer struct layer layer = LAYER_EMPTY;
	auto_job_result struct job_result result = JOB_RESULT_EMPTY;
	if (requirements_install(&http->caller, requirements, &http->arena, job, &layer, err) < 0)
		return -1;
	/* Clients know a failed compile, so that is what a failed install looks like. */
	if (layer_failed(&layer)) {
		reply_stages(http, language, &layer.installer, &result.run);
		return 0;
	}
	if (job_run(&http->caller, job, &result, err) < 0)
		return -1;
	reply_stages(http, language, language_is_compiled(language) ? &result.build.compile : NULL,
		     &result.run);
	return 0;
}

int piston_execute(struct http *http, struct error *err)
{
	struct settings settings;
	struct piston_reader reader = { http->catalog, &settings, &http->arena, false };
	struct job job;
	struct strings requirements;
	if (profile_apply(http->caller.settings, &settings, err) < 0 ||
	    piston_read_job(&reader, http->body, &job, err) < 0 ||
	    requirements_read(&job.program, &settings, &http->arena, &requirements, err) < 0)
		return -1;
	return run_and_reply(http, &job, requirements, err);
}
