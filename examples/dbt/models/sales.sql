-- The lines of each receipt, without returns.
select receipt, product from {{ ref('receipts') }} where quantity > 0
