# The unit tests of lib/, languages/, engine/ and sandbox/.
