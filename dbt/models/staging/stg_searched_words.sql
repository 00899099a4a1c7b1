select study, bin, words
from {{ source('semchange', 'searched_words') }}
