"""An audit for a person to read: a summary in the terminal, and a page for the browser."""
