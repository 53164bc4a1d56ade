"""Tables: their seats, their locks and their log."""
