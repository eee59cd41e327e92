name: verify

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - run: mvn -B --no-transfer-progress verify
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: test-logs
          path: |
            target/*.log
            target/*-reports

  # The jar is compiled against Flink 2, so only running it shows that it works on 1.20.
  flink-1-20:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 17
          cache: maven
      - uses: mamba-org/setup-micromamba@v2
      - run: mvn -B --no-transfer-progress -Pcluster verify -Dit.test='LinkageE2E,VersionsE2E#oldestAndNewest'
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: test-logs-flink-1-20
          path: |
            target/*.log
            target/*-reports
