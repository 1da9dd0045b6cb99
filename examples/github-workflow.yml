# Copy to .github/workflows/shadows.yml. It replays shadows/traces/*.jsonl[.zst] without a GPU and compares the stats
# with shadows/golden/. To accept a change, or to start, commit the `shadow-stats` artifact as shadows/golden/.
# Set the repository variables VSMSIM_REPOSITORY (owner/name) and VSMSIM_REF (a tag or commit).
name: Shadows
on:
  pull_request:
  workflow_dispatch:
permissions:
  contents: read

jobs:
  shadows:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      # Without git, a checkout is only an archive, which has no submodules.
      - name: Install git
        run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git

      - uses: actions/checkout@v6

      - uses: actions/checkout@v6
        with:
          repository: ${{ vars.VSMSIM_REPOSITORY }}
          ref: ${{ vars.VSMSIM_REF }}
          path: vsmsim

      - name: Install packages
        run: vsmsim/scripts/setup

      - name: Build vsmsim
        run: make -C vsmsim -j"$(nproc)"

      - name: Replay the traces with the project's settings
        run: |
          mkdir -p shadow-stats
          for trace in shadows/traces/*.jsonl*; do
            name=$(basename "${trace%.jsonl*}")
            vsmsim/build/vsmsim run "$trace" --ini Config --quality high --blame \
              -o "shadow-stats/$name.stats.jsonl.zst"
          done

      - name: Compare with the golden stats
        run: |
          mkdir -p shadows/golden
          vsmsim/build/vsmsim diff shadows/golden shadow-stats --warmup 2 \
            --tolerance 'work.cost.total=+10%,+50' --tolerance 'pages.requested.p95=+10%,+8' \
            --markdown shadow-summary.md --junit shadow-junit.xml

      - name: Check the budgets
        run: vsmsim/build/vsmsim show shadow-stats --warmup 2 --budget 'pages.overflow.max<=0'

      - name: Publish the summary
        if: always() && hashFiles('shadow-summary.md') != ''
        run: cat shadow-summary.md >> "$GITHUB_STEP_SUMMARY"

      - name: Publish the JUnit file
        uses: actions/upload-artifact@v7
        if: always() && hashFiles('shadow-junit.xml') != ''
        with:
          name: shadow-junit
          path: shadow-junit.xml

      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: shadow-stats
          path: shadow-stats
