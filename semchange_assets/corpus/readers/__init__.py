"""A reader for each format. Each turns an `Entry` into texts, or raises `Unreadable`."""
