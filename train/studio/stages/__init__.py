"""The stages of the studio's recipe. One run does one of them."""
