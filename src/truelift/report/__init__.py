"""What people read: the terminal table, the HTML report and the notebook."""
