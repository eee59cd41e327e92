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
