"""What the `rollseal` commands do. Each is imported only when it is run."""
