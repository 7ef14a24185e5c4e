load_from:
  - python_module:
      module_name: diet2vec_assets.definitions
      location_name: diet2vec
