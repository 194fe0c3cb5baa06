"""Read, check and release problems."""
