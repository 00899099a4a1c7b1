with collocates as (
    select study, bin, collocate, count(*) as hits
    from {{ ref('stg_kept_hits') }}
    group by all
),

-- From the words searched, so that a bin without hits has a row of zeros.
counted as (
    select
        searched.study,
        searched.bin,
        searched.words,
        coalesce(sum(collocates.hits), 0)::bigint as hits,
        count(collocates.collocate) as types,
        count(*) filter (where collocates.hits = 1 and collocates.collocate is not null) as hapaxes
    from {{ ref('stg_searched_words') }} as searched
    left join collocates using (study, bin)
    group by all
)

select *, 1e6 * hits / nullif(words, 0) as hits_per_million
from counted
