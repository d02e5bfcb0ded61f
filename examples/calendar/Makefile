.PHONY: check
check: tests
	./tests

tests: tests.o calendar.o
