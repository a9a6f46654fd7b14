"""Readers and writers. The extension picks the format."""
