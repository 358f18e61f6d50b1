"""Makes the landmark model and the reference face that ship with the package."""
