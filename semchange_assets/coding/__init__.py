"""Correcting and coding hits, for any analysis that has them: samples, marks, workbooks and shares."""
