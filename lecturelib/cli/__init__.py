"""The ``lecturelib`` command."""
