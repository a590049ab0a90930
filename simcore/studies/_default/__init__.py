"""The stages that a kind gets where it writes none of its own."""
