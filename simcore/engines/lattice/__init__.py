"""Hard disks on integers, reversible bit for bit."""
