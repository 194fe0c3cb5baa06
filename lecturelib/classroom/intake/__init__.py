"""Find out who sent what."""
