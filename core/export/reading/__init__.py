"""The pandas calls with which a bundle's scripts read a file. Each format has `needs` and `lines`."""
