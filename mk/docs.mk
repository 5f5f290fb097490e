# The manual's code is taken from the examples, which the tests compile and run.

.PHONY: check-docs

check: check-docs

check-docs: ## Check the manual's links, and that its C is taken from the examples
	@awk -f tests/docs/excerpts.awk $(wildcard examples/*.c examples/*/*.c) README.md docs/*.md
