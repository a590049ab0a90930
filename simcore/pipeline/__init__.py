"""From a config to a report: the plan of jobs, and the entry point of each stage."""
