"""Files as people have them, read into the plain layout with an audit of every change."""
