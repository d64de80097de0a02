"""Times every command and option, through each interface, on each engine, at two sizes."""
