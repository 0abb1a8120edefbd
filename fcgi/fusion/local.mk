libsquashbox_a_SOURCES += \
	fcgi/fusion/body.c \
	fcgi/fusion/body.h \
	fcgi/fusion/datasets/blocks.c \
	fcgi/fusion/datasets/blocks.h \
	fcgi/fusion/datasets/contests.c \
	fcgi/fusion/datasets/contests.h \
	fcgi/fusion/datasets/contests_output.c \
	fcgi/fusion/datasets/cruxeval.c \
	fcgi/fusion/datasets/custom_extract.c \
	fcgi/fusion/datasets/dataset.c \
	fcgi/fusion/datasets/dataset.h \
	fcgi/fusion/datasets/extract.c \
	fcgi/fusion/datasets/extract.h \
	fcgi/fusion/datasets/family.h \
	fcgi/fusion/datasets/frame.c \
	fcgi/fusion/datasets/frame.h \
	fcgi/fusion/datasets/fullstack.c \
	fcgi/fusion/datasets/guard.c \
	fcgi/fusion/datasets/guard.h \
	fcgi/fusion/datasets/humaneval.c \
	fcgi/fusion/datasets/jest.c \
	fcgi/fusion/datasets/jest.h \
	fcgi/fusion/datasets/mbpp.c \
	fcgi/fusion/datasets/mbxp.c \
	fcgi/fusion/datasets/palmath.c \
	fcgi/fusion/datasets/pattern.c \
	fcgi/fusion/datasets/scores.c \
	fcgi/fusion/datasets/scores.h \
	fcgi/fusion/datasets/source.c \
	fcgi/fusion/datasets/source.h \
	fcgi/fusion/datasets/store.c \
	fcgi/fusion/datasets/store.h \
	fcgi/fusion/datasets/submit.c \
	fcgi/fusion/datasets/submit.h \
	fcgi/fusion/datasets/task.c \
	fcgi/fusion/datasets/task.h \
	fcgi/fusion/datasets/text.c \
	fcgi/fusion/datasets/text.h \
	fcgi/fusion/datasets/verilog.c \
	fcgi/fusion/fusion.h \
	fcgi/fusion/harness.h \
	fcgi/fusion/ids.c \
	fcgi/fusion/ids.h \
	fcgi/fusion/judge_routes.c \
	fcgi/fusion/jupyter.c \
	fcgi/fusion/paths.c \
	fcgi/fusion/paths.h \
	fcgi/fusion/reply.c \
	fcgi/fusion/routes.c \
	fcgi/fusion/run.c \
	fcgi/fusion/run.h \
	fcgi/fusion/run_code.c

fusion_harness = \
	fcgi/fusion/harness/CompareLogic.cs \
	fcgi/fusion/harness/cruxeval.py \
	fcgi/fusion/harness/custom_extract.py \
	fcgi/fusion/harness/guard.py \
	fcgi/fusion/harness/jupyter_driver.py \
	fcgi/fusion/harness/mhpp_metrics.py \
	fcgi/fusion/harness/palmath.py

EXTRA_DIST += $(fusion_harness) fcgi/fusion/embed.sh
nodist_libsquashbox_a_SOURCES += fusion_harness.c
DISTCLEANFILES += fusion_harness.c

fusion_harness.c: fcgi/fusion/embed.sh $(fusion_harness)
	$(AM_V_GEN)$(SHELL) $^ >$@.new && mv $@.new $@

check_PROGRAMS += tests/unit/test_fusion_text
