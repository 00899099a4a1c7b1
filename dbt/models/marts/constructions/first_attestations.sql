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
from {{ ref('stg_kept_hits') }}
where collocate is not null
qualify row_number() over (partition by study, collocate order by year, doc_id, position) = 1
