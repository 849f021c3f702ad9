"""Files in, plain values out: knowledge sources and cohorts."""
