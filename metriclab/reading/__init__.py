"""From files to a data set: formats, the roles of their columns, and assembly."""
