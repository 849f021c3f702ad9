"""The workspace, and the runs that it keeps."""
