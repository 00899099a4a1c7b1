select
    study,
    bin,
    collocate_pos,
    count(*) as hits,
    count(*) / sum(count(*)) over (partition by study, bin) as share
from {{ source('semchange', 'attestations') }}
where status = 'kept' and collocate is not null
group by study, bin, collocate_pos
