"""The theme, axes and films that the figures of all kinds share."""
