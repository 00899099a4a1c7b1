select
    study,
    bin,
    collocate_pos,
    count(*) as hits,
    count(*) / sum(count(*)) over (partition by study, bin) as share
from {{ ref('stg_kept_hits') }}
where collocate is not null
group by study, bin, collocate_pos
