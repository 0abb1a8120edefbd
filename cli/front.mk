squashbox_SOURCES += \
	cli/front.c \
	cli/front.h \
	cli/front_page.c \
	cli/front_page.h \
	cli/front_values.c \
	cli/front_values.h \
	cli/key.c \
	cli/key_store.c \
	cli/key_store.h \
	cli/serve.c \
	cli/serve_child.c \
	cli/serve_child.h \
	cli/serve_control.c \
	cli/serve_control.h \
	cli/serve_listen.c \
	cli/serve_listen.h \
	cli/serve_web.c \
	cli/serve_web.h \
	cli/template.c \
	cli/template.h
