"""What people read: grades.csv, the feedback and the answer key."""
