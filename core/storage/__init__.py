"""Keeping work: project files, and the workspaces that outlast a refresh or a restart."""
