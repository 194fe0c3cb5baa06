"""What is stored about each submission: its record, and its marks in the gradebook."""
