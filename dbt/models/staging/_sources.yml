sources:
  - name: semchange
    description: The tables that `semchange run` has published. The manual's page Tables describes their columns.
    database: semchange
    schema: main
    tables:
      - name: documents
        description: A text that was found, whether it is used or not.
      - name: token_index
        description: A text in the index, by which queries are answered.
      - name: attestations
        description: A hit of a study's construction, whether it is used or not, with the researcher's corrections.
      - name: searched_words
        description: The amount of text that a study searched in a bin, against which its rates are measured.
