"""Event-driven molecular dynamics at a constant cost per event."""
