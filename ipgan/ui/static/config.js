// What Python tells the scripts (page.py). It is filled before any part of the page starts.

export const config = {};
