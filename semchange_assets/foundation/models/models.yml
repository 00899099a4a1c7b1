models:
  - name: corpus_composition
    data_tests:
      - every_row:
          name: no_more_authors_than_texts
          arguments: {satisfies: "authors <= texts"}
      - sum_matches:
          name: every_word_is_counted_once
          arguments:
            total: words
            rows_of: source('semchange', 'token_index')
            each: words
