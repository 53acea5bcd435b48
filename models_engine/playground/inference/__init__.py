"""From motion to relations, pursuits, roles and rules, each tested against chance."""
