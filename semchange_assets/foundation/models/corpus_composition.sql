with texts as (
    select * from {{ source('semchange', 'documents') }} where status = 'kept'
),

lengths as (
    select doc_id, words from {{ source('semchange', 'token_index') }}
)

select
    texts.bin,
    texts.corpus,
    coalesce(texts.genre, 'unknown') as genre,
    count(*) as texts,
    count(distinct texts.author) as authors,
    coalesce(sum(lengths.words), 0)::bigint as words
from texts
left join lengths using (doc_id)
group by all
