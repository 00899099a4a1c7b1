select
    documents.doc_id,
    documents.bin,
    documents.corpus,
    coalesce(documents.genre, 'unknown') as genre,
    documents.author,
    coalesce(token_index.words, 0) as words
from {{ source('semchange', 'documents') }} as documents
left join {{ source('semchange', 'token_index') }} as token_index using (doc_id)
where documents.status = 'kept'
