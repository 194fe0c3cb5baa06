"""Run a student's cells in one confined process, and the hidden tests in another."""
