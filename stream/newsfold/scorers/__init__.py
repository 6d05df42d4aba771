"""One module or folder for each scorer. `factory` makes the one that the settings name."""
