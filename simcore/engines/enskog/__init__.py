"""DSMC for a dense gas."""
