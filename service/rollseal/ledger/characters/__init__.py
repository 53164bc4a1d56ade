"""Characters, and what follows from them."""
