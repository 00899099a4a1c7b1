select
    study,
    collocate,
    year,
    bin,
    attestation_id,
    doc_id,
    author,
    title,
    count(*) over (partition by study, collocate) as hits
from {{ source('semchange', 'attestations') }}
where status = 'kept' and collocate is not null
qualify row_number() over (partition by study, collocate order by year, doc_id, position) = 1
