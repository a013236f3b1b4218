"""One folder for each kind of question. docs/architecture.md has the recipe for a new one."""
