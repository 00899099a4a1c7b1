select study, bin, attestation_id, doc_id, position, year, author, title, collocate, collocate_pos
from {{ source('semchange', 'attestations') }}
where status = 'kept'
