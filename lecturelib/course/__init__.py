"""The build, the site's Sphinx extension and the notebook checks.

Use them through the ``lecturelib`` command; this package has no public Python names.
"""

__all__: list[str] = []
