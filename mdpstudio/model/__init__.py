"""What the user drew, what it means, and whether it is valid."""
