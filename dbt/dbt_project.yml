name: semchange
profile: semchange
config-version: 2

flags:
  send_anonymous_usage_stats: false

models:
  semchange:
    +materialized: table
