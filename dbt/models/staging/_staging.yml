models:
  - name: stg_kept_texts
    description: A text that is in use, with its length in words. One without a genre has the genre `unknown`.
    config: {materialized: view}
    columns:
      - {name: doc_id, data_tests: [unique, not_null]}
      - {name: bin, data_tests: [not_null]}

  - name: stg_kept_hits
    description: A hit that a study keeps, with the researcher's corrections.
    config: {materialized: view}
    data_tests:
      - unique: {name: a_study_has_each_hit_once, arguments: {column_name: "(study, attestation_id)"}}
    columns:
      - {name: bin, data_tests: [not_null]}

  - name: stg_searched_words
    description: The words that a study searched in a bin.
    config: {materialized: view}
    data_tests:
      - unique: {name: a_study_has_each_bin_once, arguments: {column_name: "(study, bin)"}}
