"""Rules on skills."""
