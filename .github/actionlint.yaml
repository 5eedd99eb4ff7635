paths:
  .github/workflows/gate*.yml:
    ignore:
      # GitHub has had these two since April 2026, and actionlint does not know them yet.
      - 'property "workflow_(repository|sha)" is not defined'
