"""The strategies that keep tracked itemsets exact, and the planner that picks one."""
