semchange:
  target: project
  outputs:
    # For dbt by hand. It only reads the project, and builds in a database of its own.
    project:
      type: duckdb
      path: marts.duckdb
      attach:
        - path: "{{ env_var('SEMCHANGE_PROJECT', '..') }}/data/semchange.duckdb"
          alias: semchange
          read_only: true
      settings:
        autoinstall_known_extensions: false

    # For `semchange run`: a scratch database of views over one step's inputs.
    # What is built there is published only after its tests pass.
    staging:
      type: duckdb
      path: "{{ env_var('SEMCHANGE_DATABASE') }}"
      settings:
        autoinstall_known_extensions: false
