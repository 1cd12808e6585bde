"""A lending library, kept in Django's admin."""
