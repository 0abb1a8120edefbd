# The page's libraries come from npm. The programs look for page-libraries/ beside themselves in the
# build tree, and beside web/ once they are installed.
if PAGE
pagelibrariesdir = $(pkgdatadir)/page-libraries
pagelibraries_DATA = page-libraries/licences.js $(bundled_libraries)
bundled_libraries = page-libraries/codemirror.js page-libraries/xterm.js page-libraries/xterm.css

page-libraries/licences.js: web/libraries/bundle web/libraries/package-lock.json \
		web/libraries/codemirror.js web/libraries/xterm.js web/libraries/xterm.css
	$(AM_V_GEN)NPM='$(NPM)' $< page-libraries

$(bundled_libraries): page-libraries/licences.js ;
endif

# Not `clean`, after which a build should need no network.
distclean-local:
	rm -rf page-libraries
