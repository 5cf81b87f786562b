-- Fails if a rule's two sides are bought together no more often than by chance.
select * from {{ ref('rules') }} where lift <= 1
