"""Opens the app. A Hugging Face Space runs this file too."""

from ipgan.ui import launch

if __name__ == "__main__":
    launch()
