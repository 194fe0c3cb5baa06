"""nbgrader's marking screens, and nothing else of Jupyter or nbgrader."""
