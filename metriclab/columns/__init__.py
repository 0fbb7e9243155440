"""From a data set to numbers: encoding, relational context and scaling."""
