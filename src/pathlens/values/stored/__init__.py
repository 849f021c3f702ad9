"""What pathlens stores: its format version, the stored names, and the way from each older format."""
