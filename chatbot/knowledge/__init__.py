"""The files, folders and Kiwix archives that the user has added, and the search of them."""
