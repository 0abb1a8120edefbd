# The unit tests of lib/, languages/ and sandbox/.
check_PROGRAMS += \
	tests/unit/test_boundary \
	tests/unit/test_callback_hosts \
	tests/unit/test_capacity \
	tests/unit/test_json \
	tests/unit/test_languages \
	tests/unit/test_settings \
	tests/unit/test_text \
	tests/unit/test_zip
