-- For each product, the one to suggest beside it.
select lhs[1] as product, rhs[1] as suggestion, confidence
from {{ ref('rules') }}
where len(lhs) = 1 and len(rhs) = 1
qualify row_number() over (partition by product order by confidence desc, suggestion) = 1
