// Draws charts.
