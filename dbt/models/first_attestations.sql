select
    hits.study,
    hits.collocate,
    texts.year,
    hits.bin,
    hits.attestation_id,
    hits.doc_id,
    texts.author,
    texts.title,
    count(*) over (partition by hits.study, hits.collocate) as hits
from {{ source('semchange', 'attestations') }} as hits
inner join {{ source('semchange', 'documents') }} as texts using (doc_id)
where hits.status = 'kept'
qualify row_number() over (
    partition by hits.study, hits.collocate order by texts.year, hits.doc_id, hits.position
) = 1
