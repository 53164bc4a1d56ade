"""Load control: how much one caller may take of a worker and of the store."""
