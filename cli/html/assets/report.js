// Shows the chosen region.
