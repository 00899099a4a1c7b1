"""`semchange explore`: a local web application for reading the evidence."""
