models:
  - name: construction_frequencies
    description: A study's kept hits in one bin, before sampling.
    columns:
      - {name: study, description: "The study's name in the settings."}
      - {name: bin, description: "The time bin, such as 1700-1749."}
      - {name: words, description: "Words searched."}
      - {name: hits, description: "Hits kept."}
      - {name: types, description: "Distinct collocates."}
      - {name: hapaxes, description: "Collocates that occur once in the bin."}
      - {name: hits_per_million, description: "Hits in a million words; empty where the words are unknown, or none."}
    data_tests:
      - every_row:
          name: hapaxes_within_types_within_hits
          arguments: {satisfies: "hapaxes <= types and types <= hits"}
      - sum_matches:
          name: every_hit_is_in_a_bin
          arguments:
            total: hits
            rows_of: source('semchange', 'attestations')
            counting: "status = 'kept'"

  - name: first_attestations
    description: The earliest kept hit of a collocate in a study.
    columns:
      - {name: study, description: "The study's name in the settings."}
      - {name: collocate, description: "The collocate's lemma."}
      - {name: year, description: "The text's year."}
      - {name: bin, description: "The time bin, such as 1700-1749."}
      - {name: attestation_id, description: "The hit, as in `attestations`."}
      - {name: doc_id, description: "The text, as in `documents`."}
      - {name: author, description: "The text's author."}
      - {name: title, description: "The text's title."}
      - {name: hits, description: "The collocate's kept hits in all bins."}
    data_tests:
      - every_row:
          name: year_lies_in_bin
          arguments: {satisfies: "year between left(bin, 4)::int and right(bin, 4)::int"}
      - sum_matches:
          name: every_hit_has_a_first_attestation
          arguments:
            total: hits
            rows_of: source('semchange', 'attestations')
            counting: "status = 'kept' and collocate is not null"

  - name: collocate_classes
    description: A word class among a study's kept collocates in a bin.
    columns:
      - {name: study, description: "The study's name in the settings."}
      - {name: bin, description: "The time bin, such as 1700-1749."}
      - {name: collocate_pos, description: "The Universal part of speech."}
      - {name: hits, description: "Hits kept."}
      - {name: share, description: "Their share of the bin's."}
    data_tests:
      - sum_matches:
          name: every_hit_has_a_class
          arguments:
            total: hits
            rows_of: source('semchange', 'attestations')
            counting: "status = 'kept' and collocate is not null"
