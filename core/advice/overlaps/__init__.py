"""Test rows that training has already met: the same entity, or a copy of the row."""
