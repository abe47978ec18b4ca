"""Coverage-guided fuzzing of the engine, from the parsers to the report: `make fuzz`."""
