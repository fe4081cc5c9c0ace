//! Amiga pictures, palettes and VgaGames sprite files, to and from planar data.
