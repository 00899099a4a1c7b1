models:
  - name: construction_frequencies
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
    data_tests:
      - sum_matches:
          name: every_hit_has_a_class
          arguments:
            total: hits
            rows_of: source('semchange', 'attestations')
            counting: "status = 'kept' and collocate is not null"
