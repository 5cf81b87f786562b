"""Questions about baskets and answers, beyond the mining itself."""
