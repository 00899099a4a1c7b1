with collocates as (
    select study, bin, collocate, count(*) as hits
    from {{ source('semchange', 'attestations') }}
    where status = 'kept'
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
    from {{ source('semchange', 'searched_words') }} as searched
    left join collocates using (study, bin)
    group by all
)

select *, 1e6 * hits / nullif(words, 0) as hits_per_million
from counted
