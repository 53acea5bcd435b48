"""Tables, and the files and responses that carry them."""
