"""What the runs show: intervals, ranks and verdicts."""
