"""The file formats. `episodes.reading` and `episodes.writing` choose among them."""
