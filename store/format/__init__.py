"""What a store holds, and how each version of the file lays that out."""
