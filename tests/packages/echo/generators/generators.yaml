data:
  sample:
    data:
      - small: {in: '4', interaction: "<4\n>4\n"}
  secret:
    data:
      - large: {in: '61'}
