EXTRA_DIST += .dockerignore compose.yaml quickstart

systemdunitdir = $(prefix)/lib/systemd/system
systemdunit_DATA = packaging/squashbox.service packaging/squashbox@.service
MOSTLYCLEANFILES = $(systemdunit_DATA)

packaging/squashbox.service: packaging/squashbox.service.in Makefile
	$(AM_V_GEN)$(MKDIR_P) packaging && sed 's|[@]bindir@|$(bindir)|' $< >$@

# The same unit, with SQUASHBOX_HOME taken from the instance's name.
packaging/squashbox@.service: packaging/squashbox.service
	$(AM_V_GEN)sed -e '/^Description=/s/$$/ (%f)/' \
		-e '/^ExecStart=/i Environment="SQUASHBOX_HOME=%f"' $< >$@
