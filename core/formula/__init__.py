"""The formula language. A formula is parsed and checked against an allow-list; it is never run as Python."""
