"""Results for people: sentences, figures and pages."""
