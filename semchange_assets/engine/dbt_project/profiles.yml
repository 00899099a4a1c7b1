# semchange copies this project into a scratch folder, beside a database of views over the step's inputs.
# What dbt builds there is published only after its tests pass.
semchange:
  target: staging
  outputs:
    staging:
      type: duckdb
      path: "{{ env_var('SEMCHANGE_DATABASE') }}"
      threads: 1
      settings:
        autoinstall_known_extensions: false
