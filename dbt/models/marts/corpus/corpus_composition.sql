select
    bin,
    corpus,
    genre,
    count(*) as texts,
    count(distinct author) as authors,
    sum(words)::bigint as words
from {{ ref('stg_kept_texts') }}
group by all
