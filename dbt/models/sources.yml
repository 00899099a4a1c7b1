sources:
  - name: semchange
    schema: main
    tables:
      - name: documents
      - name: tagged_tokens
      - name: attestations
      - name: searched_words
