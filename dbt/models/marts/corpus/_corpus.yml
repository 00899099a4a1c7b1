models:
  - name: corpus_composition
    description: The texts in use from one bin, corpus and genre.
    columns:
      - {name: bin, description: "The time bin, such as 1700-1749."}
      - {name: corpus, description: "The corpus's name in the settings."}
      - {name: genre, description: "The genre, or `unknown`."}
      - {name: texts, description: "Texts."}
      - {name: authors, description: "Named authors."}
      - {name: words, description: "Tokens, without punctuation."}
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
