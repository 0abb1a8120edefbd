bin_PROGRAMS += squashbox
squashbox_SOURCES = cli/main.c
squashbox_LDADD = libcli.a $(LDADD) $(CURL_LIBS)

# A library, so that the fuzz targets can link its parsers.
noinst_LIBRARIES += libcli.a
libcli_a_SOURCES = \
	cli/build/build_dir.c \
	cli/build/build_dir.h \
	cli/build/builder.c \
	cli/build/builder.h \
	cli/build/choose.c \
	cli/build/choose.h \
	cli/build/conformance.c \
	cli/build/conformance.h \
	cli/build/fingerprint.c \
	cli/build/fingerprint.h \
	cli/build/host_needs.c \
	cli/build/host_needs.h \
	cli/build/import.c \
	cli/build/import.h \
	cli/build/install_choice.c \
	cli/build/install_choice.h \
	cli/build/installed.c \
	cli/build/installed.h \
	cli/build/outdated.c \
	cli/build/outdated.h \
	cli/build/preload.c \
	cli/build/preload.h \
	cli/build/recipe.c \
	cli/build/recipe.h \
	cli/build/sample.c \
	cli/build/sample.h \
	cli/build/script.c \
	cli/build/script.h \
	cli/build/sweep.c \
	cli/build/sweep.h \
	cli/build/verify.c \
	cli/build/verify.h \
	cli/callbacks/certificates.c \
	cli/callbacks/certificates.h \
	cli/callbacks/delivery.c \
	cli/callbacks/delivery.h \
	cli/callbacks/parent.c \
	cli/callbacks/parent.h \
	cli/callbacks/schedule.c \
	cli/callbacks/schedule.h \
	cli/callbacks/secrets.c \
	cli/callbacks/secrets.h \
	cli/callbacks/sender.c \
	cli/callbacks/sender.h \
	cli/cli.h \
	cli/client/client.c \
	cli/client/client.h \
	cli/client/probe.c \
	cli/client/probe.h \
	cli/commands/benchmark.c \
	cli/commands/callbacks.c \
	cli/commands/dataset.c \
	cli/commands/eval.c \
	cli/commands/health.c \
	cli/commands/info.c \
	cli/commands/install.c \
	cli/commands/install.h \
	cli/commands/judge.c \
	cli/commands/key.c \
	cli/commands/list.c \
	cli/commands/list.h \
	cli/commands/problem.c \
	cli/commands/proxy.c \
	cli/commands/prune.c \
	cli/commands/ready.c \
	cli/commands/run.c \
	cli/commands/serve.c \
	cli/commands/uninstall.c \
	cli/commands/wizard.c \
	cli/commands/wizard.h \
	cli/datasets/eval_run.c \
	cli/datasets/eval_run.h \
	cli/datasets/eval_samples.c \
	cli/datasets/eval_samples.h \
	cli/datasets/import.c \
	cli/datasets/import.h \
	cli/datasets/row_reader.c \
	cli/datasets/row_reader.h \
	cli/health/checks.c \
	cli/health/checks.h \
	cli/health/findings.c \
	cli/health/findings.h \
	cli/health/permissions.c \
	cli/health/permissions.h \
	cli/help.c \
	cli/keys/list.c \
	cli/keys/list.h \
	cli/keys/store.c \
	cli/keys/store.h \
	cli/keys/usage.c \
	cli/keys/usage.h \
	cli/local/delegate.c \
	cli/local/delegate.h \
	cli/local/engine.c \
	cli/local/engine.h \
	cli/local/judge_json.c \
	cli/local/judge_problem.c \
	cli/local/judge_problem.h \
	cli/local/judge_report.c \
	cli/local/judge_report.h \
	cli/local/package.c \
	cli/local/package.h \
	cli/local/sources.c \
	cli/local/sources.h \
	cli/options.c \
	cli/problems/import.c \
	cli/problems/manage.c \
	cli/problems/print.c \
	cli/problems/problems.h \
	cli/report.c \
	cli/run/here.c \
	cli/run/in_session.c \
	cli/run/on_server.c \
	cli/run/run.c \
	cli/run/run.h \
	cli/serve/callback_sender.c \
	cli/serve/callback_sender.h \
	cli/serve/child.c \
	cli/serve/child.h \
	cli/serve/control.c \
	cli/serve/control.h \
	cli/serve/listen.c \
	cli/serve/listen.h \
	cli/serve/package_index.c \
	cli/serve/package_index.h \
	cli/serve/private_webserver.c \
	cli/serve/private_webserver.h \
	cli/serve/proxy_files.c \
	cli/serve/proxy_files.h \
	cli/terminal/fields.c \
	cli/terminal/fields.h \
	cli/terminal/progress.c \
	cli/terminal/progress.h \
	cli/terminal/steps.c \
	cli/terminal/steps.h \
	cli/terminal/table.c \
	cli/terminal/table.h \
	cli/terminal/terminal.c \
	cli/terminal/terminal.h \
	cli/verify/report.c \
	cli/verify/submission.c \
	cli/verify/verify.c \
	cli/verify/verify.h \
	cli/webserver/files.c \
	cli/webserver/files.h \
	cli/webserver/page.c \
	cli/webserver/page.h \
	cli/webserver/paths.c \
	cli/webserver/paths.h \
	cli/webserver/template.c \
	cli/webserver/template.h \
	cli/webserver/values.c \
	cli/webserver/values.h

man_MANS = docs/squashbox.1 docs/squashbox-fcgi.8

# Debian's zsh looks in /usr/share/zsh/vendor-completions for a package's functions.
bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
bashcompletion_DATA = packaging/completion/squashbox.bash
zshcompletion_DATA = packaging/completion/_squashbox
