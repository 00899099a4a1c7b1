load_from:
  - python_module:
      module_name: semchange_assets.definitions
      location_name: semchange
