"""The instructor's tools. They are in no handout, and have no public Python names."""
